#include "agents/collector/tsx.h"

#include <errno.h>
#include <limits.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "agents/collector/run.h"
#include "sourcemap/tsx_note.h"

#define HASH_DIGITS 40u

/* .../tsx-FOLDER/DATE-HASH */
static bool is_entry(const char *path)
{
    const char *name = strrchr(path, '/');
    const char *hash = name ? name + 1 + strspn(name + 1, "0123456789") : "";
    return *hash == '-' && strspn(hash + 1, "0123456789abcdef") == HASH_DIGITS &&
           !hash[1 + HASH_DIGITS] && strstr(path, "/tsx-");
}

/* Not inlined, or every open() would need this much stack, also in a signal handler. */
__attribute__((noinline)) static void note(const char *path)
{
    int before = errno;
    char name[32];
    snprintf(name, sizeof name, NOTE_TSX_ENTRIES "%d", (int)getpid());
    char line[PATH_MAX + 1];
    int length = snprintf(line, sizeof line, "%s\n", path);
    if (length > 0 && (size_t)length < sizeof line)
        run_add_to_note(name, line, (size_t)length);
    errno = before;
}

int tsx_note_entry(int fd, const char *path)
{
    if (fd >= 0 && is_entry(path) && *run_own_folder())
        note(path);
    return fd;
}
