#include "record/gather.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "agents/collector/settings.h"
#include "analysis/dump_name.h"
#include "base/files/file.h"
#include "base/files/input.h"
#include "base/files/runs.h"
#include "base/string_set.h"
#include "base/text.h"
#include "record/guests.h"

static bool open_if_from_this_run(const struct workspace *workspace, const char *path,
                                  struct input *file)
{
    struct error ignored;
    if (!input_open(file, path, INPUT_NO_LINK, &ignored))
        return false;
    if (file->status.st_uid == geteuid() &&
        file->status.st_mtime + FILE_TIME_SLACK >= workspace->began)
        return true;
    input_close(file);
    return false;
}

/* Returns a descriptor of the run's folder, or of a new one in it if `name` is taken there. */
static int open_folder_for(const struct workspace *workspace, const char *name)
{
    char *again = string_format("%s/" SAME_NAME_FOLDER, workspace->directory.path);
    bool is_taken = faccessat(workspace->directory.fd, name, F_OK, 0) == 0 && mkdtemp(again);
    int fd = open(is_taken ? again : workspace->directory.path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    free(again);
    return fd;
}

static bool copy_in(int folder, const struct input *file, const char *name)
{
    struct error ignored;
    int copy = openat(folder, name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, 0600);
    if (copy < 0)
        return false;
    bool is_whole = input_copy(file, name, copy, name, &ignored);
    /* Its time helps to tell which process it is from. */
    futimens(copy, (struct timespec[]){file->status.st_atim, file->status.st_mtim});
    if (close(copy) == 0 && is_whole)
        return true;
    unlinkat(folder, name, 0);
    return false;
}

/*
 * Neither way replaces a file, and the original goes only when all of it is in two places. One in
 * the folder of a `record` that ran under this one stays.
 */
static void move_in(const struct workspace *workspace, const char *path, const struct input *file)
{
    const char *name = path_base(path);
    int folder = open_folder_for(workspace, name);
    struct stat now;
    bool is_in = linkat(AT_FDCWD, path, folder, name, 0) == 0 ||
                 (copy_in(folder, file, name) && fstat(file->fd, &now) == 0 &&
                  (uint64_t)now.st_size == file->size);
    if (is_in && !strstr(path, ".raw/" RUN_PREFIX))
        unlink(path);
    close(folder);
}

void gather_copy(const struct workspace *workspace, int fd, const char *name)
{
    struct input file = {.fd = fd};
    if (fstat(fd, &file.status) != 0)
        return;
    file.size = (uint64_t)file.status.st_size;
    int folder = open_folder_for(workspace, name);
    copy_in(folder, &file, name);
    close(folder);
}

/* A copy is ours, so the guest can no longer change it. */
static void keep_guests_file(int fd, const char *name, const void *workspace)
{
    struct dump_name dump;
    if (dump_name_parse(name, &dump) || text_starts_with(name, NOTE_PREFIX) ||
        (text_starts_with(name, "perf-") && text_ends_with(name, ".map")))
        gather_copy(workspace, fd, name);
}

/* With nothing asked of it, V8 logs only its version and its memory. */
static bool is_idle_v8_log(const char *path)
{
    FILE *log = fopen(path, "re");
    if (!log)
        return false;
    bool is_idle = true;
    char *line = NULL;
    for (size_t room = 0; is_idle && getline(&line, &room, log) > 0;)
        is_idle = text_starts_with(line, "v8-") || text_starts_with(line, "new,") ||
                  text_starts_with(line, "delete,") || text_starts_with(line, "heap-") ||
                  line[0] == '\n';
    free(line);
    fclose(log);
    return is_idle;
}

/* With a dump, V8 also leaves an isolate-ADDRESS-PID-v8.log for each of its threads. */
static void gather_v8_logs(const struct workspace *workspace, const char *folder,
                           const struct string_set *endings)
{
    DIR *directory = opendir(folder);
    for (struct dirent *entry; directory && (entry = readdir(directory));) {
        if (!text_starts_with(entry->d_name, "isolate-0x"))
            continue;
        const char *ending = strchr(entry->d_name + strlen("isolate-"), '-');
        char *path = string_format("%s/%s", folder, entry->d_name);
        struct input file;
        if (ending && string_set_find(endings, ending) != NO_INDEX &&
            open_if_from_this_run(workspace, path, &file)) {
            if (is_idle_v8_log(path))
                move_in(workspace, path, &file);
            input_close(&file);
        }
        free(path);
    }
    if (directory)
        closedir(directory);
}

static void add_and_free(struct string_set *set, char *text)
{
    string_set_add(set, text);
    free(text);
}

void gather_dumps(const struct workspace *workspace, const struct scan *scan)
{
    struct string_set folders = {0};
    struct string_set log_endings = {0};
    ARRAY_FOR_EACH(marker, &scan->markers) {
        const char *path = scan->processes.files.list.items[marker->file].path;
        bool has_ended = kill((pid_t)marker->pid, 0) != 0 && errno == ESRCH;
        struct dump_name name;
        struct input file;
        if (!has_ended || text_starts_with(path, workspace->directory.path) ||
            !dump_name_parse(path, &name) || !open_if_from_this_run(workspace, path, &file))
            continue;
        move_in(workspace, path, &file);
        input_close(&file);
        add_and_free(&folders, path_directory(path));
        add_and_free(&log_endings, string_format("-%u-v8.log", (unsigned)name.pid));
    }
    ARRAY_FOR_EACH(folder, &folders.strings)
        gather_v8_logs(workspace, *folder, &log_endings);
    string_set_free(&folders);
    string_set_free(&log_endings);
}

void gather_from_guests(struct workspace *workspace)
{
    guests_remove(workspace->guests, keep_guests_file, workspace);
    workspace->guests = NULL;
}
