#include "record/guests.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/unfinished.h"
#include "base/memory.h"

#define DEEPEST 16u /* a runtime may make a few levels of its own for a dump */

struct keeper {
    void (*keep)(int fd, const char *name, const void *context);
    const void *context;
};

static char outer[] = "/tmp/jitdump-XXXXXX";

char *guests_create(void)
{
    uint64_t secret[2];
    if (getrandom(secret, sizeof secret, 0) != sizeof secret || !mkdtemp(outer))
        return NULL;
    char *path = string_format("%s/%016" PRIx64 "%016" PRIx64, outer, secret[0], secret[1]);
    unfinished_add(path, UNFINISHED_DIRECTORY);
    unfinished_add(outer, UNFINISHED_EMPTY_DIRECTORY);
    if (mkdir(path, 0700) == 0 && chmod(path, 01733) == 0 && chmod(outer, 0711) == 0)
        return path;
    guests_remove(path, NULL, NULL);
    return NULL;
}

/* It goes by descriptors, so that whatever is swapped for a link leads nowhere else. */
/* NOLINTNEXTLINE(misc-no-recursion): bounded by DEEPEST */
static void remove_entry(int parent, const char *name, const struct keeper *keeper, unsigned depth)
{
    int fd = openat(parent, name, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_NOCTTY | O_CLOEXEC);
    DIR *directory = fd >= 0 && depth < DEEPEST ? fdopendir(fd) : NULL;
    struct stat status;
    if (directory) {
        for (const struct dirent *entry; (entry = readdir(directory));)
            if (strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0)
                remove_entry(fd, entry->d_name, keeper, depth + 1);
        closedir(directory);
    } else if (fd >= 0) {
        if (keeper->keep && fstat(fd, &status) == 0 && S_ISREG(status.st_mode))
            keeper->keep(fd, name, keeper->context);
        close(fd);
    }
    unlinkat(parent, name, directory ? AT_REMOVEDIR : 0);
}

void guests_remove_folder(int parent, const char *name,
                          void (*keep)(int fd, const char *name, const void *context),
                          const void *context)
{
    remove_entry(parent, name, &(struct keeper){keep, context}, 0);
}

void guests_remove(char *path, void (*keep)(int fd, const char *name, const void *context),
                   const void *context)
{
    if (!path)
        return;
    chmod(outer, 0700);
    guests_remove_folder(AT_FDCWD, outer, keep, context);
    unfinished_forget(path);
    unfinished_forget(outer);
    free(path);
}
