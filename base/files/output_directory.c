#include "base/files/output_directory.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/array.h"
#include "base/files/file.h"
#include "base/files/output.h"
#include "base/files/unfinished.h"
#include "base/parallel.h"

#define MOST_ATTEMPTS 100u

static mode_t current_umask(void)
{
    mode_t mask = umask(0077);
    umask(mask);
    return mask;
}

static mode_t directory_mode(const struct output_directory *directory)
{
    mode_t file_mode = directory->file_mode;
    return (file_mode | (file_mode & 0444) >> 2 | S_IRWXU) & ~current_umask();
}

static bool open_parent(struct output_directory *directory, const char *parent, bool follow_link,
                        struct error *error)
{
    if (mkdir(parent, directory_mode(directory)) == 0) {
        directory->made_parent = string_copy(parent);
        unfinished_add(directory->made_parent, UNFINISHED_EMPTY_DIRECTORY);
    } else if (errno != EEXIST) {
        return FAIL_SYSTEM(error, parent, "create the directory");
    }
    directory->parent_fd =
        open(parent, O_RDONLY | O_DIRECTORY | O_CLOEXEC | (follow_link ? 0 : O_NOFOLLOW));
    if (directory->parent_fd < 0 && (errno == ENOTDIR || errno == ELOOP))
        return FAIL(error, parent, NO_OFFSET,
                    "is a file or a symbolic link, not a directory; remove it or name another");
    struct stat status;
    if (directory->parent_fd < 0 || fstat(directory->parent_fd, &status))
        return FAIL_SYSTEM(error, parent, "open the directory");
    /* Its owner could swap what we put in it. */
    if (!follow_link && !file_is_trusted(&status) && !directory->made_parent)
        return FAIL(error, parent, NO_OFFSET,
                    "is owned by user %u, not by you or root; remove it or name another directory",
                    (unsigned)status.st_uid);
    directory->file_mode = output_mode_in(&status, directory->file_mode);
    return true;
}

/* Unlike mkdtemp(), it goes by the parent that was checked, wherever its path leads by now. */
static char *make_directory(int parent_fd, const char *parent, const char *prefix)
{
    for (unsigned attempt = 0;; attempt++) {
        char *path = path_with_random_end(parent, prefix);
        if (mkdirat(parent_fd, path_base(path), S_IRWXU) == 0)
            return path;
        int cause = errno;
        free(path);
        errno = cause;
        if (cause != EEXIST || attempt == MOST_ATTEMPTS)
            return NULL;
    }
}

static bool create(struct output_directory *directory, const char *parent, bool follow_link,
                   const char *prefix, struct error *error)
{
    if (!open_parent(directory, parent, follow_link, error))
        return false;
    char *absolute = realpath(parent, NULL);
    if (!absolute)
        return FAIL_SYSTEM(error, parent, "resolve the directory");
    char *path = make_directory(directory->parent_fd, absolute, prefix);
    if (!path)
        error_describe_system(error, parent, "create a directory in it");
    free(absolute);
    if (!path)
        return false;
    directory->path = path;
    unfinished_add(path, UNFINISHED_DIRECTORY);
    directory->fd = openat(directory->parent_fd, path_base(path),
                           O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (directory->fd < 0)
        return FAIL_SYSTEM(error, path, "open the directory");
    /* Where a file system has no modes this fails, and the directory stays private. */
    (void)fchmod(directory->fd, directory_mode(directory));
    return true;
}

bool output_directory_create(struct output_directory *directory, const char *parent,
                             bool follow_link, const char *prefix, mode_t file_mode,
                             struct error *error)
{
    *directory = (struct output_directory){.parent_fd = -1, .fd = -1, .file_mode = file_mode};
    sigset_t before = unfinished_hold_signals();
    bool ok = create(directory, parent, follow_link, prefix, error);
    unfinished_release_signals(&before);
    return ok;
}

int output_directory_add(const struct output_directory *directory, const char *name,
                         struct error *error)
{
    while (unfinished_removal_began())
        pause();
    int fd = openat(directory->fd, name, O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC,
                    directory->file_mode & 0666);
    if (fd < 0)
        error_describe_system(error, directory->path, "create a file in it");
    return fd;
}

struct sync_job {
    const struct output_directory *directory;
    ARRAY(char *) names;
};

static bool sync_one(void *context, size_t worker, size_t index, struct error *error)
{
    (void)worker;
    const struct sync_job *job = context;
    int fd = openat(job->directory->fd, job->names.items[index], O_RDONLY | O_NOFOLLOW | O_CLOEXEC);
    bool ok = (fd >= 0 && file_sync(fd)) || FAIL_SYSTEM(error, job->directory->path, "write");
    if (fd >= 0)
        close(fd);
    return ok;
}

/* Syncs that wait together share their trips to the disk. */
bool output_directory_sync(const struct output_directory *directory, struct error *error)
{
    DIR *listing = opendir(directory->path);
    if (!listing)
        return FAIL_SYSTEM(error, directory->path, "open the directory");
    struct sync_job job = {.directory = directory};
    /* With "." and "..", whose entries lead to the files. */
    for (const struct dirent *entry; (entry = readdir(listing));)
        *ARRAY_PUSH(&job.names) = string_copy(entry->d_name);
    closedir(listing);
    bool ok = parallel_wait(sync_one, &job, job.names.count, error);
    ARRAY_FOR_EACH(name, &job.names)
        free(*name);
    free(job.names.items);
    return ok;
}

void output_directory_keep(struct output_directory *directory)
{
    directory->kept = true;
    unfinished_forget(directory->path);
}

void output_directory_close(struct output_directory *directory)
{
    if (directory->path && !directory->kept)
        remove_flat_directory(directory->parent_fd, path_base(directory->path));
    if (directory->made_parent && !directory->kept)
        rmdir(directory->made_parent);
    unfinished_forget(directory->path);
    unfinished_forget(directory->made_parent);
    if (directory->fd > 0)
        close(directory->fd);
    if (directory->parent_fd > 0)
        close(directory->parent_fd);
    free(directory->path);
    free(directory->made_parent);
    *directory = (struct output_directory){0};
}
