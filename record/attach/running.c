#include "record/attach/running.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/openat2.h>
#include <poll.h>
#include <stdio.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "analysis/sources/live_process.h"
#include "base/files/file.h"
#include "base/files/text_file.h"
#include "base/text.h"

#define DELETED " (deleted)"

static char *read_at(int folder, const char *name, size_t *size)
{
    struct buffer text = {0};
    struct error ignored;
    int fd = openat(folder, name, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return NULL;
    bool was_read = text_file_read(fd, name, &text, &ignored);
    close(fd);
    if (!was_read) {
        free(text.items);
        return NULL;
    }
    if (size)
        *size = text.count - 1;
    return (char *)text.items;
}

char *running_read(const struct running *process, const char *name, size_t *size)
{
    return read_at(process->proc, name, size);
}

char *running_variable(const struct running *process, const char *name)
{
    size_t size = 0;
    char *all = running_read(process, "environ", &size);
    char *value = NULL;
    for (size_t at = 0; !value && at < size; at += strlen(all + at) + 1)
        if (text_starts_with(all + at, name) && all[at + strlen(name)] == '=')
            value = string_copy(all + at + strlen(name) + 1);
    free(all);
    return value;
}

int running_open_path(const struct running *process, const char *path, int flags)
{
    struct open_how how = {.flags = (unsigned)flags | O_CLOEXEC, .resolve = RESOLVE_IN_ROOT};
    return (int)syscall(SYS_openat2, process->root, path, &how, sizeof how);
}

void running_remove_path(const struct running *process, const char *path)
{
    char *home = path_directory(path);
    int folder = running_open_path(process, home, O_PATH | O_DIRECTORY);
    free(home);
    if (folder < 0)
        return;
    unlinkat(folder, path_base(path), 0);
    close(folder);
}

void running_list_folder(const struct running *process, const char *name,
                         void (*visit)(void *context, const char *entry), void *context)
{
    int fd = openat(process->proc, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = fd >= 0 ? fdopendir(fd) : NULL;
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));)
        if (entry->d_name[0] != '.')
            visit(context, entry->d_name);
    closedir(folder);
}

struct thread_search {
    const struct running *process;
    const char *name;
    bool is_found;
};

static void compare_thread(void *context, const char *id)
{
    struct thread_search *search = context;
    char *path = string_format("task/%s/comm", id);
    char *name = search->is_found ? NULL : running_read(search->process, path, NULL);
    search->is_found |= name && text_starts_with(name, search->name);
    free(name);
    free(path);
}

bool running_has_thread(const struct running *process, const char *name)
{
    struct thread_search search = {process, name, false};
    running_list_folder(process, "task", compare_thread, &search);
    return search.is_found;
}

const struct running_mapping *running_mapping_named(const struct running *process,
                                                    const char *start)
{
    ARRAY_FOR_EACH(mapping, &process->mappings)
        if (text_starts_with(path_base(mapping->path), start))
            return mapping;
    return NULL;
}

/* What follows a key such as "\nUid:" in /proc/PID/status, or "". */
static const char *field(const char *status, const char *key)
{
    const char *found = status ? strstr(status, key) : NULL;
    return found ? found + strlen(key) + 1 : "";
}

/* Of the numbers on a line, the one at `place`, or else the last. */
static unsigned long number_at(const char *line, unsigned place)
{
    char *rest;
    unsigned long number = strtoul(line, &rest, 10);
    for (; place && *rest == '\t'; place--)
        number = strtoul(rest, &rest, 10);
    return number;
}

static void read_mappings(struct running *process)
{
    char *maps = running_read(process, "maps", NULL);
    char *rest = maps;
    for (char *line; rest && (line = text_file_next_line(&rest));) {
        char *path = strchr(line, '/');
        if (!path)
            continue;
        struct mmap_event event = live_process_parse_mapping((uint32_t)process->pid, line);
        struct running_mapping mapping = {.start = event.start,
                                          .end = event.start + event.size,
                                          .offset = event.file_offset,
                                          .is_executable = event.protection & PERFDATA_PROT_EXEC,
                                          .is_deleted = text_ends_with(path, DELETED)};
        if (mapping.is_deleted)
            path[strlen(path) - strlen(DELETED)] = '\0';
        mapping.path = string_copy(path);
        *ARRAY_PUSH(&process->mappings) = mapping;
    }
    free(maps);
}

static void read_identity(struct running *process)
{
    char *status = running_read(process, "status", NULL);
    process->uid = (uid_t)number_at(field(status, "\nUid:"), 1);
    process->gid = (gid_t)number_at(field(status, "\nGid:"), 1);
    process->inner_pid = (pid_t)number_at(field(status, "\nNSpid:"), UINT32_MAX);
    free(status);
    char *name = running_read(process, "comm", NULL);
    process->name = name ? name : string_copy("");
    process->name[strcspn(process->name, "\n")] = '\0';
    free(process->label);
    process->label = string_format("process %d (%s)", (int)process->pid, process->name);
    process->temp_folder = running_variable(process, "TMPDIR");
    if (!process->temp_folder || process->temp_folder[0] != '/') {
        free(process->temp_folder);
        process->temp_folder = string_copy("/tmp");
    }
}

bool running_open(struct running *process, pid_t pid, struct error *error)
{
    *process = (struct running){
        .pid = pid, .label = string_format("process %d", (int)pid), .proc = -1, .root = -1};
    process->pidfd = (int)syscall(SYS_pidfd_open, pid, 0);
    if (process->pidfd < 0 && errno == ESRCH)
        return FAIL(error, process->label, NO_OFFSET, "there is no such process; check the pid");
    if (process->pidfd < 0 && (errno == EINVAL || errno == ENOENT))
        return FAIL(error, process->label, NO_OFFSET, "is a thread; give the pid of its process");
    if (process->pidfd < 0)
        return FAIL_SYSTEM(error, process->label, "hold it, which needs Linux 5.8");
    char *folder = string_format("/proc/%d", (int)pid);
    process->proc = open(folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    free(folder);
    read_identity(process);
    read_mappings(process);
    process->root = openat(process->proc, "root", O_PATH | O_DIRECTORY | O_CLOEXEC);
    /* If it is still there now, then all that was read is its own. */
    if (running_has_ended(process))
        return running_check(process, error);
    return process->root >= 0 ||
           FAIL(error, process->label, NO_OFFSET,
                "this user may not look into it; run jitdump as root (in a container, with "
                "CAP_SYS_PTRACE) or as its own user");
}

void running_close(struct running *process)
{
    const int descriptors[] = {process->pidfd, process->proc, process->root};
    for (size_t i = 0; i < LENGTH_OF(descriptors); i++)
        if (descriptors[i] >= 0)
            close(descriptors[i]);
    ARRAY_FOR_EACH(mapping, &process->mappings)
        free(mapping->path);
    free(process->mappings.items);
    free(process->label);
    free(process->name);
    free(process->temp_folder);
}

bool running_has_ended(const struct running *process)
{
    return poll(&(struct pollfd){process->pidfd, POLLIN, 0}, 1, 0) == 1;
}

/* As `docker pause` leaves it. Its state then reads as sleeping. */
static bool is_frozen(const struct running *process)
{
    char *groups = running_read(process, "cgroup", NULL);
    const char *group = groups ? strstr(groups, "0::/") : NULL;
    char *path = group ? string_format("/sys/fs/cgroup/%.*s/cgroup.events",
                                       (int)strcspn(group + 4, "\n"), group + 4)
                       : NULL;
    char *events = path ? read_at(AT_FDCWD, path, NULL) : NULL;
    bool frozen = events && strstr(events, "frozen 1");
    free(events);
    free(path);
    free(groups);
    return frozen;
}

bool running_check(const struct running *process, struct error *error)
{
    char *status = running_read(process, "status", NULL);
    char state = field(status, "\nState:")[0];
    free(status);
    if (running_has_ended(process))
        return FAIL(error, process->label, NO_OFFSET, "has ended");
    if (state == 'T' || state == 't')
        return FAIL(error, process->label, NO_OFFSET, "is stopped; let it go on %s",
                    state == 'T' ? "with 'kill -CONT'" : "in its debugger");
    return !is_frozen(process) ||
           FAIL(error, process->label, NO_OFFSET, "is frozen; resume its container");
}

bool running_handles(const struct running *process, int signal)
{
    char *status = running_read(process, "status", NULL);
    uint64_t caught = strtoull(field(status, "\nSigCgt:"), NULL, 16);
    free(status);
    return caught >> (signal - 1) & 1;
}

bool running_signal(const struct running *process, int signal, struct error *error)
{
    if (!running_check(process, error))
        return false;
    if (!running_handles(process, signal))
        return FAIL(error, process->label, NO_OFFSET, "does not handle signal %d, so none was sent",
                    signal);
    return syscall(SYS_pidfd_send_signal, process->pidfd, signal, NULL, 0) == 0 ||
           FAIL_SYSTEM(error, process->label, "signal it");
}
