#include "base/earlier_runs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/file.h"
#include "base/output_directory.h"
#include "base/text.h"

/* A runtime may make a few levels of its own for a dump. */
#define DEEPEST 16u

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

static void remove_unless_in_use(int parent_fd, const char *name)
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

void earlier_runs_remove(const struct earlier_runs *runs)
{
    DIR *parent = open_directory(AT_FDCWD, runs->parent, runs->follow_link);
    if (!parent)
        return;
    size_t length = strlen(runs->prefix) + OUTPUT_DIRECTORY_RANDOM_DIGITS;
    const char *current = runs->current ? path_base(runs->current) : "";
    for (const struct dirent *entry; (entry = readdir(parent));)
        if (text_starts_with(entry->d_name, runs->prefix) && strlen(entry->d_name) == length &&
            strcmp(entry->d_name, current) != 0 &&
            !(runs->is_needed && runs->is_needed(entry->d_name, runs->context)))
            remove_unless_in_use(dirfd(parent), entry->d_name);
    closedir(parent);
}
