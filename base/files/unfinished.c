#include "base/files/unfinished.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdatomic.h>
#include <unistd.h>

#include "base/memory.h"

/* No command has more than a few outputs at once. */
static _Atomic(const char *) paths[UNFINISHED_EMPTY_DIRECTORY + 1][8];
static atomic_bool removal_began;

void unfinished_add(const char *path, enum unfinished_kind kind)
{
    for (size_t i = 0; i < LENGTH_OF(paths[0]); i++) {
        if (!paths[kind][i]) {
            paths[kind][i] = path;
            return;
        }
    }
}

void unfinished_forget(const char *path)
{
    for (size_t kind = 0; kind < LENGTH_OF(paths); kind++)
        for (size_t i = 0; i < LENGTH_OF(paths[0]); i++)
            if (paths[kind][i] == path)
                paths[kind][i] = NULL;
}

sigset_t unfinished_hold_signals(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    return before;
}

void unfinished_release_signals(const sigset_t *before)
{
    pthread_sigmask(SIG_SETMASK, before, NULL);
}

/* readdir() allocates, so this reads the kernel's entries itself. */
static void remove_files(int fd)
{
    struct dirent64 entries[32];
    for (ssize_t size; (size = getdents64(fd, entries, sizeof entries)) > 0;) {
        const struct dirent64 *entry;
        for (ssize_t at = 0; at < size; at += entry->d_reclen) {
            entry = (const void *)((const char *)entries + at);
            unlinkat(fd, entry->d_name, 0);
        }
    }
}

void remove_flat_directory(int parent_fd, const char *name)
{
    int fd = openat(parent_fd, name, O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC);
    if (fd < 0)
        return;
    /* Another thread may add one last file. */
    for (int round = 0; round < 3; round++) {
        remove_files(fd);
        if (unlinkat(parent_fd, name, AT_REMOVEDIR) == 0 || errno != ENOTEMPTY)
            break;
        lseek(fd, 0, SEEK_SET);
    }
    close(fd);
}

void unfinished_remove_all(void)
{
    removal_began = true;
    for (size_t kind = 0; kind < LENGTH_OF(paths); kind++) {
        for (size_t i = 0; i < LENGTH_OF(paths[0]); i++) {
            const char *path = paths[kind][i];
            if (path && kind == UNFINISHED_DIRECTORY)
                remove_flat_directory(AT_FDCWD, path);
            else if (path)
                unlinkat(AT_FDCWD, path, kind == UNFINISHED_FILE ? 0 : AT_REMOVEDIR);
        }
    }
}

bool unfinished_removal_began(void)
{
    return removal_began;
}
