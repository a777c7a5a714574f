#include "record/attach/static_data.h"

#include <string.h>
#include <unistd.h>

#include "base/files/file.h"

void static_data_search(const struct running *process, int memory,
                        bool (*is_wanted)(const char *name),
                        void (*search)(const struct static_data *data, void *context),
                        void *context)
{
    uint64_t *words = memory_zeroed(MOST_STATIC_DATA, 1);
    /* They are in a file's last mapping, and in the memory that follows it. */
    ARRAY_FOR_EACH(mapping, &process->mappings) {
        bool is_last = mapping == ARRAY_LAST(&process->mappings) ||
                       mapping[1].start - mapping->end > MOST_STATIC_DATA ||
                       strcmp(mapping[1].path, mapping->path) != 0;
        ssize_t size = is_last && !mapping->is_executable && is_wanted(path_base(mapping->path))
                           ? pread(memory, words, MOST_STATIC_DATA, (off_t)mapping->start)
                           : 0;
        if (size > 0)
            search(&(struct static_data){mapping->start, words, (size_t)size / sizeof *words},
                   context);
    }
    free(words);
}
