#include "record/attach/own_logs.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

#include "analysis/dump_name.h"
#include "base/files/file.h"
#include "record/gather.h"

struct search {
    const struct running *process;
    struct own_logs logs;
};

int open_log(const struct running *process, const char *path)
{
    int place = running_open_path(process, path, O_PATH | O_NOFOLLOW);
    if (place < 0)
        return -1;
    struct stat status;
    char *again = string_format("/proc/self/fd/%d", place);
    int fd = fstat(place, &status) == 0 && S_ISREG(status.st_mode) &&
                     (status.st_uid == process->uid || status.st_uid == 0)
                 ? open(again, O_RDONLY | O_CLOEXEC)
                 : -1;
    free(again);
    close(place);
    return fd;
}

static void add(struct search *search, const char *path, const char *name)
{
    int fd = open_log(search->process, path);
    if (fd >= 0)
        *ARRAY_PUSH(&search->logs.list) = (struct own_log){fd, string_copy(name)};
}

/* A map that is not open is no longer written, or is that of an earlier process. */
static void add_if_perf_map(void *context, const char *descriptor)
{
    struct search *search = context;
    const struct running *process = search->process;
    char path[PATH_MAX] = "";
    char *link = string_format("fd/%s", descriptor);
    char *inner_name = string_format("perf-%d.map", (int)process->inner_pid);
    char *name = string_format("perf-%d.map", (int)process->pid);
    if (readlinkat(process->proc, link, path, sizeof path - 1) > 0 &&
        strcmp(path_base(path), inner_name) == 0)
        add(search, path, name);
    free(name);
    free(inner_name);
    free(link);
}

struct own_logs own_logs_open(const struct running *process)
{
    struct search search = {.process = process};
    struct dump_name name;
    ARRAY_FOR_EACH(mapping, &process->mappings)
        if (mapping->is_executable && !mapping->is_deleted && dump_name_parse(mapping->path, &name))
            add(&search, mapping->path, name.base);
    running_list_folder(process, "fd", add_if_perf_map, &search);
    return search.logs;
}

void own_logs_copy(const struct own_logs *logs, const struct workspace *workspace)
{
    ARRAY_FOR_EACH(log, &logs->list)
        gather_copy(workspace, log->fd, log->name);
}

void own_logs_close(struct own_logs *logs)
{
    ARRAY_FOR_EACH(log, &logs->list) {
        close(log->fd);
        free(log->name);
    }
    free(logs->list.items);
}
