#include "record/helpers.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/input.h"
#include "base/files/output.h"
#include "base/hash.h"
#include "base/text.h"

#ifndef JITDUMP_HELPER_DIR
#define JITDUMP_HELPER_DIR "../lib/jitdump"
#endif

/* The copies stay, since a process that outlives the run may yet start a program. */
#define PUBLIC_COPIES "/var/cache/jitdump"

static bool is_public(const char *path)
{
    char *rest = string_copy(path);
    struct stat status;
    bool is_open = stat(rest, &status) == 0 && status.st_mode & S_IROTH;
    for (char *slash; is_open && (slash = strrchr(rest, '/')) && slash > rest;) {
        *slash = '\0';
        is_open = stat(rest, &status) == 0 && status.st_mode & S_IXOTH;
    }
    free(rest);
    return is_open;
}

static bool ensure_copy(const struct input *file, const char *path)
{
    if (access(path, R_OK) == 0)
        return true;
    struct error ignored;
    struct output copy;
    mode_t mask = umask(022);
    bool written = output_create(&copy, path, 0644, &ignored) &&
                   input_copy(file, path, copy.fd, path, &ignored) &&
                   output_commit(&copy, &ignored);
    output_close(&copy);
    umask(mask);
    return written;
}

/* Returns NULL if there can be none. */
static char *public_copy(const char *path)
{
    struct error ignored;
    struct input file;
    if (!input_open(&file, path, INPUT_ANY_OWNER, &ignored))
        return NULL;
    void *bytes = memory_zeroed((size_t)file.size, 1);
    bool was_read = input_read(file.fd, path, 0, bytes, (size_t)file.size, &ignored);
    char *folder =
        string_format(PUBLIC_COPIES "/%016" PRIx64, hash_bytes(0, bytes, (size_t)file.size));
    char *copy = string_format("%s/%s", folder, path_base(path));
    mode_t mask = umask(022);
    mkdir(PUBLIC_COPIES, 0755);
    mkdir(folder, 0755);
    umask(mask);
    if (!was_read || !ensure_copy(&file, copy)) {
        free(copy);
        copy = NULL;
    }
    free(folder);
    free(bytes);
    input_close(&file);
    return copy;
}

static char *find_installed(const char *name)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return NULL;
    char *directory = path_directory(program);
    char *path = string_format("%s/%s/%s", JITDUMP_HELPER_DIR[0] == '/' ? "" : directory,
                               JITDUMP_HELPER_DIR, name);
    char *found = realpath(path, NULL);
    free(path);
    free(directory);
    free(program);
    return found;
}

char *find_helper(const char *name)
{
    char *found = find_installed(name);
    /* Root's command may become a user who cannot see a build in root's home. */
    char *copy = found && geteuid() == 0 && !is_public(found) ? public_copy(found) : NULL;
    if (copy)
        free(found);
    return copy ? copy : found;
}

char *find_helper_beside(const char *name, const char *other)
{
    struct error ignored;
    struct input file;
    char *found = find_installed(name);
    if (!found || !text_starts_with(other, PUBLIC_COPIES "/") ||
        !input_open(&file, found, INPUT_ANY_OWNER, &ignored))
        return found;
    char *folder = path_directory(other);
    char *copy = string_format("%s/%s", folder, name);
    bool has_copy = ensure_copy(&file, copy);
    input_close(&file);
    free(folder);
    free(has_copy ? found : copy);
    return has_copy ? copy : found;
}
