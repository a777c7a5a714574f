#include "record/helpers.h"

#include <inttypes.h>
#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include "agents/collector/settings.h"
#include "base/files/file.h"
#include "base/files/input.h"
#include "base/files/output.h"
#include "base/hash.h"

#ifndef JITDUMP_HELPER_DIR
#define JITDUMP_HELPER_DIR "../lib/jitdump"
#endif

/* The copies stay, since a process that outlives the run may yet start a program. */
#define PUBLIC_CACHES "/var/cache"
#define PUBLIC_RUNTIME "/run"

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

static void make_public_folder(const char *path)
{
    mode_t mask = umask(022);
    mkdir(path, 0755);
    umask(mask);
}

static bool ensure_copy(const struct input *file, const char *path)
{
    if (access(path, R_OK) == 0)
        return true;
    char *folder = path_directory(path);
    make_public_folder(folder);
    free(folder);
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

/* Whether the loader can take libraries from there, and no other user can put one there. */
static bool suits_libraries(const char *folder)
{
    struct stat status;
    struct statvfs mount;
    return *folder == '/' && !strpbrk(folder, PRELOAD_SEPARATORS) && stat(folder, &status) == 0 &&
           status.st_uid == geteuid() && !(status.st_mode & S_IWOTH) &&
           statvfs(folder, &mount) == 0 && !(mount.f_flag & ST_NOEXEC);
}

/* Returns NULL if the folder does not suit, or the copy cannot be made. */
static char *copy_in(const char *caches, const struct input *file, const char *path, uint64_t hash)
{
    if (!caches || !suits_libraries(caches))
        return NULL;
    char *cache = string_format("%s/jitdump", caches);
    char *copy = string_format("%s/%016" PRIx64 "/%s", cache, hash, path_base(path));
    make_public_folder(cache);
    free(cache);
    if (ensure_copy(file, copy))
        return copy;
    free(copy);
    return NULL;
}

static char *usual_caches(void)
{
    const char *given = geteuid() ? getenv("XDG_CACHE_HOME") : PUBLIC_CACHES;
    const char *home = getenv("HOME");
    char *caches =
        given && *given ? string_copy(given) : string_format("%s/.cache", home ? home : "");
    if (geteuid())
        mkdir(caches, 0700);
    return caches;
}

/* Returns NULL if there can be none. In /tmp, anyone could take its name after a clean-up. */
static char *cached_copy(const char *path)
{
    struct error ignored;
    struct input file;
    if (!input_open(&file, path, INPUT_ANY_OWNER, &ignored))
        return NULL;
    void *bytes = memory_zeroed((size_t)file.size, 1);
    char *usual = usual_caches();
    const char *const places[] = {usual, geteuid() ? getenv("XDG_RUNTIME_DIR") : PUBLIC_RUNTIME};
    char *copy = NULL;
    if (input_read(file.fd, path, 0, bytes, (size_t)file.size, &ignored))
        for (size_t i = 0; i < LENGTH_OF(places) && !copy; i++)
            copy = copy_in(places[i], &file, path, hash_bytes(0, bytes, (size_t)file.size));
    free(usual);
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
    bool is_unfit =
        found && ((geteuid() == 0 && !is_public(found)) || strpbrk(found, PRELOAD_SEPARATORS));
    char *copy = is_unfit ? cached_copy(found) : NULL;
    if (copy)
        free(found);
    return copy ? copy : found;
}

char *find_helper_beside(const char *name, const char *other)
{
    struct error ignored;
    struct input file;
    char *found = find_installed(name);
    char *folder = path_directory(other);
    char *copy = string_format("%s/%s", folder, name);
    bool has_copy =
        found && strcmp(found, copy) != 0 && input_open(&file, found, INPUT_ANY_OWNER, &ignored);
    if (has_copy) {
        has_copy = ensure_copy(&file, copy);
        input_close(&file);
    }
    free(folder);
    free(has_copy ? found : copy);
    return has_copy ? copy : found;
}
