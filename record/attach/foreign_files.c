#include "record/attach/foreign_files.h"

#include <fcntl.h>
#include <unistd.h>

#include "native/build_id_cache.h"
#include "native/native_file.h"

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
