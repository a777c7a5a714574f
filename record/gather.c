#include "record/gather.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/file.h"
#include "base/input.h"
#include "base/string_set.h"
#include "base/text.h"
#include "inject/dump_name.h"
#include "inject/scan.h"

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

static bool copy_in(const struct workspace *workspace, const struct input *file, const char *name)
{
    struct error ignored;
    int copy = output_directory_add(&workspace->directory, name, &ignored);
    if (copy < 0)
        return false;
    /* The original is removed, so it must not have grown meanwhile. */
    struct stat now;
    bool is_whole = input_copy(file, name, copy, name, &ignored) && fstat(file->fd, &now) == 0 &&
                    (uint64_t)now.st_size == file->size;
    if (close(copy) == 0 && is_whole)
        return true;
    unlinkat(workspace->directory.fd, name, 0);
    return false;
}

/* Neither way replaces a file of the same name, and the original goes only when there are two. */
static void move_in(const struct workspace *workspace, const char *path, const struct input *file)
{
    const char *name = path_base(path);
    if (linkat(AT_FDCWD, path, workspace->directory.fd, name, 0) == 0 ||
        (errno != EEXIST && copy_in(workspace, file, name)))
        unlink(path);
}

/* A log that the user asked for, with --prof or the like, lists code from its first lines on. */
static bool is_idle_v8_log(const struct input *file)
{
    char start[4096] = "";
    return pread(file->fd, start, sizeof start - 1, 0) > 0 && !strstr(start, "shared-library,") &&
           !strstr(start, "code-creation,");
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
            if (is_idle_v8_log(&file))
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

static void gather_marked(const struct workspace *workspace, const struct scan *scan)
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

/* Whatever is wrong with the recording, the injection that follows will say. */
void gather_dumps(const struct workspace *workspace)
{
    struct scan scan;
    struct warnings warnings = {0};
    struct error error;
    if (scan_open(&scan, &(struct scan_options){.path = workspace->recording}, &warnings, &error))
        gather_marked(workspace, &scan);
    scan_close(&scan);
    warnings_free(&warnings);
}
