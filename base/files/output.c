#include "base/files/output.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/unfinished.h"
#include "base/hash.h"
#include "base/text.h"

#define MOST_LINKS 40u /* as many as the kernel follows */

/* Someone else's FIFO may be a trap, so it is replaced like a file. */
static bool is_trusted_stream(const struct stat *status)
{
    return file_is_trusted(status) && (S_ISCHR(status->st_mode) || S_ISFIFO(status->st_mode));
}

/* Each output has its own, so that a run clears away only what it replaces. */
static char *temporary_prefix(const char *path)
{
    const char *name = path_base(path);
    return string_format(".jitdump-unfinished-%08x-", (unsigned)hash_bytes(0, name, strlen(name)));
}

static char *temporary_name(const char *path)
{
    char *directory = path_directory(path);
    char *prefix = temporary_prefix(path);
    char *name = path_with_random_end(directory, prefix);
    free(prefix);
    free(directory);
    return name;
}

/* On a file system with no locks it stays: it may be a live run's only copy of its output. */
static void remove_if_abandoned(int parent_fd, const char *name)
{
    struct stat status;
    if (fstatat(parent_fd, name, &status, AT_SYMLINK_NOFOLLOW) || !S_ISREG(status.st_mode) ||
        status.st_uid != geteuid())
        return;
    int fd = openat(parent_fd, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    if (fd < 0)
        return;
    if (flock(fd, LOCK_SH | LOCK_NB) == 0)
        unlinkat(parent_fd, name, 0);
    close(fd);
}

/* SIGKILL leaves a temporary that has a name. */
static void remove_earlier_temporaries(const char *path)
{
    char *directory = path_directory(path);
    DIR *listing = opendir(directory);
    free(directory);
    if (!listing)
        return;
    char *prefix = temporary_prefix(path);
    for (const struct dirent *entry; (entry = readdir(listing));)
        if (text_starts_with(entry->d_name, prefix) &&
            strlen(entry->d_name) == strlen(prefix) + PATH_RANDOM_DIGITS)
            remove_if_abandoned(dirfd(listing), entry->d_name);
    free(prefix);
    closedir(listing);
}

/* A file with no name leaves nothing behind even after SIGKILL; naming it later needs /proc. */
static int create_nameless(const char *directory, mode_t mode)
{
    if (access("/proc/self/fd", X_OK))
        return -1;
    return open(directory, O_TMPFILE | O_RDWR | O_CLOEXEC, mode);
}

static void choose_temporary(struct output *output)
{
    output->temporary = temporary_name(output->path);
    unfinished_add(output->temporary, UNFINISHED_FILE);
}

static void forget_temporary(struct output *output)
{
    unfinished_forget(output->temporary);
    free(output->temporary);
    output->temporary = NULL;
}

static void create_file(struct output *output, mode_t mode)
{
    char *directory = path_directory(output->path);
    struct stat status;
    if (stat(directory, &status) == 0)
        mode = output_mode_in(&status, mode);
    output->fd = create_nameless(directory, mode);
    free(directory);
    if (output->fd < 0) {
        choose_temporary(output);
        output->fd = open(output->temporary, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode);
    }
    if (output->fd >= 0)
        flock(output->fd, LOCK_EX | LOCK_NB);
}

bool output_create(struct output *output, const char *path, mode_t mode, struct error *error)
{
    bool standard = path_is_dash(path);
    *output = (struct output){
        .fd = -1,
        .name = string_copy(standard ? "standard output" : path),
        .path = string_copy(path),
    };
    struct stat status;
    bool exists = !standard && lstat(path, &status) == 0;
    output->stream =
        standard || path_names_a_descriptor(path) || (exists && is_trusted_stream(&status));
    if (standard) {
        output->fd = fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0);
    } else if (output->stream) {
        output->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY |
                                    (path_names_a_descriptor(path) ? 0 : O_NOFOLLOW));
    } else if (exists && (S_ISDIR(status.st_mode) || S_ISBLK(status.st_mode))) {
        return FAIL(error, path, NO_OFFSET, "is a %s; name a file to write",
                    S_ISDIR(status.st_mode) ? "directory" : "disk");
    } else {
        create_file(output, mode & 0666);
    }
    return output->fd >= 0 || FAIL_SYSTEM(error, output->name, "create");
}

FILE *output_text(struct output *output)
{
    if (!output->text)
        output->text = memory_require(fdopen(output->fd, "w"));
    return output->text;
}

static bool link_temporary(struct output *output)
{
    char source[32];
    snprintf(source, sizeof source, "/proc/self/fd/%d", output->fd);
    choose_temporary(output);
    return linkat(AT_FDCWD, source, AT_FDCWD, output->temporary, AT_SYMLINK_FOLLOW) == 0;
}

static bool close_descriptor(struct output *output)
{
    int result = output->text ? fclose(output->text) : output->fd >= 0 ? close(output->fd) : 0;
    output->text = NULL;
    output->fd = -1;
    return result == 0;
}

bool output_replaces_a_file(const struct output *output)
{
    struct stat status;
    return !output->stream && lstat(output->path, &status) == 0 && S_ISREG(status.st_mode) &&
           status.st_size;
}

char *output_old_path(const char *path)
{
    return string_format("%s.old", path);
}

/* `old` is where what it replaces goes, or NULL. */
static bool rename_into_place(const struct output *output, const char *old, struct error *error)
{
    /* Another run may have moved it just now. */
    if (old && rename(output->path, old) && errno != ENOENT)
        return FAIL_SYSTEM(error, old, "move the previous output here");
    if (rename(output->temporary, output->path) == 0)
        return true;
    error_describe_system(error, output->name, "replace");
    if (old)
        rename(old, output->path);
    return false;
}

static bool close_and_rename(struct output *output, struct error *error)
{
    /* A network file system reports a full disk only now. */
    if (!close_descriptor(output))
        return FAIL_SYSTEM(error, output->name, "write");
    char *old =
        output->keeps_old && output_replaces_a_file(output) ? output_old_path(output->path) : NULL;
    bool ok = rename_into_place(output, old, error);
    free(old);
    if (ok)
        forget_temporary(output);
    return ok;
}

bool output_commit(struct output *output, struct error *error)
{
    if (output->text && (fflush(output->text) || ferror(output->text)))
        return FAIL_SYSTEM(error, output->name, "write");
    if (output->stream)
        return true;
    /* After a crash, the name could otherwise lead to neither file's contents. */
    if (output_replaces_a_file(output) && !file_sync(output->fd))
        return FAIL_SYSTEM(error, output->name, "write");
    if (!output->temporary && !link_temporary(output))
        return FAIL_SYSTEM(error, output->name, "create");
    int lock_keeper = fcntl(output->fd, F_DUPFD_CLOEXEC, 0);
    bool ok = close_and_rename(output, error);
    if (lock_keeper >= 0)
        close(lock_keeper);
    if (ok)
        remove_earlier_temporaries(output->path);
    return ok;
}

void output_close(struct output *output)
{
    if (!output->path)
        return;
    close_descriptor(output);
    if (output->temporary) {
        unlink(output->temporary);
        forget_temporary(output);
    }
    free(output->name);
    free(output->path);
    *output = (struct output){0};
}

static bool examine(const char *path, struct stat *status)
{
    return (path_is_dash(path) ? fstat(STDOUT_FILENO, status) : stat(path, status)) == 0;
}

bool output_would_replace(const char *path, const struct stat *input)
{
    struct stat status;
    return examine(path, &status) && status.st_dev == input->st_dev &&
           status.st_ino == input->st_ino;
}

/* Where a path leads, though no file is there yet. Free the result. */
static char *destination(const char *path)
{
    char *place = string_copy(path);
    for (unsigned links = 0;; links++) {
        char target[PATH_MAX] = "";
        bool is_link = links < MOST_LINKS && readlink(place, target, sizeof target - 1) > 0;
        char *directory = path_directory(place);
        char *real = realpath(directory, NULL);
        char *next = *target == '/' ? string_copy(target)
                                    : string_format("%s/%s", real ? real : directory,
                                                    is_link ? target : path_base(place));
        free(real);
        free(directory);
        free(place);
        place = next;
        if (!is_link)
            return place;
    }
}

bool output_shares_standard_output(const char *path)
{
    struct stat status;
    return fstat(STDOUT_FILENO, &status) == 0 && !S_ISCHR(status.st_mode) &&
           output_would_replace(path, &status);
}

bool outputs_collide(const char *path, const char *other)
{
    struct stat status;
    if (examine(path, &status))
        return output_would_replace(other, &status);
    char *first = destination(path);
    char *second = destination(other);
    bool collide = strcmp(first, second) == 0;
    free(first);
    free(second);
    return collide;
}

mode_t output_mode_for(const struct stat *input)
{
    /* The output will belong to our group, which may not be the one that could read the input. */
    bool others = input->st_mode & S_IROTH;
    bool group = input->st_mode & S_IRGRP && (others || input->st_gid == getegid());
    return S_IRUSR | S_IWUSR | (group ? S_IRGRP : 0u) | (group && others ? S_IROTH : 0u);
}

mode_t output_mode_in(const struct stat *directory, mode_t mode)
{
    bool foreign_group = directory->st_mode & S_ISGID && directory->st_gid != getegid();
    return foreign_group && !(mode & S_IROTH) ? mode & ~(mode_t)S_IRWXG : mode;
}
