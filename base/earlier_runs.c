#include "base/earlier_runs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/text.h"

/* A runtime may make a few levels of its own for a dump. */
#define DEEPEST 16u
#define RANDOM_DIGITS 6

char *earlier_runs_new_path(const char *parent, const char *prefix)
{
    static unsigned calls; /* so that names differ even where there is no randomness */
    return string_format("%s/%s%0*x", strcmp(parent, "/") ? parent : "", prefix, RANDOM_DIGITS,
                         (unsigned)(path_random_number() + calls++) % (1u << 4 * RANDOM_DIGITS));
}

static DIR *open_directory(int parent_fd, const char *name, bool follow_link)
{
    int fd = openat(parent_fd, name,
                    O_RDONLY | O_DIRECTORY | O_CLOEXEC | (follow_link ? 0 : O_NOFOLLOW));
    DIR *directory = fd < 0 ? NULL : fdopendir(fd);
    if (fd >= 0 && !directory)
        close(fd);
    return directory;
}

/* It goes by descriptors, so that a directory which is swapped for a link leads nowhere else. */
static void remove_contents(DIR *top, dev_t device)
{
    struct {
        DIR *directory;
        const char *name; /* in the level above, which is not read meanwhile */
    } levels[DEEPEST] = {{top, NULL}};
    for (size_t depth = 0;;) {
        int fd = dirfd(levels[depth].directory);
        const struct dirent *entry = readdir(levels[depth].directory);
        if (!entry && !depth)
            return;
        if (!entry) {
            closedir(levels[depth].directory);
            unlinkat(dirfd(levels[depth - 1].directory), levels[depth].name, AT_REMOVEDIR);
            depth--;
            continue;
        }
        const char *name = entry->d_name;
        struct stat status;
        if (strcmp(name, ".") == 0 || strcmp(name, "..") == 0 || unlinkat(fd, name, 0) == 0 ||
            depth + 1 == DEEPEST || fstatat(fd, name, &status, AT_SYMLINK_NOFOLLOW) ||
            status.st_dev != device)
            continue;
        levels[depth + 1].name = name;
        levels[depth + 1].directory = open_directory(fd, name, false);
        depth += levels[depth + 1].directory != NULL;
    }
}

static void remove_unused_directory(int parent_fd, const char *name)
{
    DIR *run = open_directory(parent_fd, name, false);
    if (!run)
        return;
    struct stat status;
    /* Where a file system has no locks, no run can be told to be in use. */
    if (fstat(dirfd(run), &status) == 0 && status.st_uid == geteuid() &&
        (flock(dirfd(run), LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK)) {
        remove_contents(run, status.st_dev);
        unlinkat(parent_fd, name, AT_REMOVEDIR);
    }
    closedir(run);
}

/* On a file system with no locks it stays: it may be a live run's only copy of its output. */
static void remove_unused_file(int parent_fd, const char *name)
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

void earlier_runs_remove(const struct earlier_runs *runs)
{
    DIR *parent = open_directory(AT_FDCWD, runs->parent, runs->follow_link);
    if (!parent)
        return;
    size_t length = strlen(runs->prefix) + RANDOM_DIGITS;
    const char *current = runs->current ? path_base(runs->current) : "";
    for (const struct dirent *entry; (entry = readdir(parent));)
        if (text_starts_with(entry->d_name, runs->prefix) && strlen(entry->d_name) == length &&
            strcmp(entry->d_name, current) != 0 &&
            !(runs->is_needed && runs->is_needed(entry->d_name, runs->context)))
            (runs->are_files ? remove_unused_file : remove_unused_directory)(dirfd(parent),
                                                                             entry->d_name);
    closedir(parent);
}
