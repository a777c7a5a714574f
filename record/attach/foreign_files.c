#include "record/attach/foreign_files.h"

#include <fcntl.h>
#include <inttypes.h>
#include <unistd.h>

#include "base/number.h"
#include "native/build_id_cache.h"
#include "native/elf_writer.h"
#include "native/native_file.h"
#include "perfdata/build_ids.h"

#define FIRST_PAGE 4096u /* where linkers put the build-id */

static bool is_ours_too(int fd, const char *path)
{
    struct stat theirs, ours;
    return fstat(fd, &theirs) == 0 && stat(path, &ours) == 0 && theirs.st_ino == ours.st_ino &&
           theirs.st_dev == ours.st_dev;
}

/* What is wrong with the cache is told when the other files go there. */
struct build_id keep_file(const char *place, const char *path)
{
    struct native_file file;
    struct error ignored;
    if (!build_id_cache_is_on() || !native_file_open(&file, place))
        return (struct build_id){0};
    file.path = path;
    struct build_id id = native_file_keep(&file, &ignored) ? file.id : (struct build_id){0};
    native_file_close(&file);
    return id;
}

void keep_foreign_files(const struct running *process)
{
    ARRAY_FOR_EACH(mapping, &process->mappings) {
        int fd = mapping->is_executable && !mapping->is_deleted
                     ? running_open_path(process, mapping->path, O_PATH)
                     : -1;
        if (fd < 0)
            continue;
        char *place = string_format("/proc/self/fd/%d", fd);
        if (!is_ours_too(fd, mapping->path))
            keep_file(place, mapping->path);
        free(place);
        close(fd);
    }
}

static struct build_id build_id_in_memory(const struct running *process, uint64_t address)
{
    _Alignas(uint64_t) char page[FIRST_PAGE];
    int memory = openat(process->proc, "mem", O_RDONLY | O_CLOEXEC);
    if (memory < 0)
        return (struct build_id){0};
    elf_writer_initialize();
    Elf *elf = pread(memory, page, sizeof page, (off_t)address) == sizeof page
                   ? elf_memory(page, sizeof page)
                   : NULL;
    struct build_id id = build_id_from_elf(elf);
    elf_end(elf);
    close(memory);
    return id;
}

void list_deleted_files(const struct running *process, struct buffer *build_ids)
{
    ARRAY_FOR_EACH(mapping, &process->mappings) {
        struct build_id id = mapping->is_deleted && !mapping->offset
                                 ? build_id_in_memory(process, mapping->start)
                                 : (struct build_id){0};
        if (!id.size)
            continue;
        /* Only root can open this. Anyone else needs the file to be in the cache already. */
        char *place = string_format("/proc/%d/map_files/%" PRIx64 "-%" PRIx64, (int)process->pid,
                                    mapping->start, mapping->end);
        keep_file(place, mapping->path);
        char *path = string_format("%s (deleted)", mapping->path);
        size_t size = (size_t)min_u64(id.size, PERFDATA_BUILD_ID_SIZE);
        build_id_entry_append(build_ids, &(struct build_id_entry){id.bytes, size, path});
        free(path);
        free(place);
    }
}
