#include "native/build_id_cache.h"

#include <errno.h>
#include <linux/fs.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/output.h"
#include "native/own_build_id.h"
#include "native/perf_config.h"

/* Makes the directories that lead to a file. */
static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, 0755);
        *slash = '/';
    }
}

/* Where the file system can, the two share their blocks until one is written. */
static bool copy_file(const struct input *input, const char *from, const char *to,
                      const struct build_id *id, struct error *error)
{
    struct output output;
    bool ok = output_create(&output, to, output_mode_for(&input->status), error) &&
              (ioctl(output.fd, FICLONE, input->fd) == 0 ||
               input_copy(input, from, output.fd, to, error)) &&
              (!build_id_is_own(id) || own_build_id_add(output.fd, id) ||
               FAIL(error, to, NO_OFFSET, "cannot be given a build-id: %s", elf_errmsg(-1))) &&
              output_commit(&output, error);
    output_close(&output);
    return ok;
}

/* A file's entry is the directory CACHE/PATH/ID, to which CACHE/.build-id/I/D links. */
static bool make_entry(const char *cache, const char *path, const struct build_id *id,
                       struct error *error)
{
    struct build_id_text text = build_id_text(id);
    path += *path == '/';
    char *entry = string_format("%s/%s/%s/", cache, path, text.digits);
    char *name = build_id_path(id, cache, "");
    char *target = string_format("../../%s/%s", path, text.digits);
    make_parents(entry);
    make_parents(name);
    /* Another run may be making the same link. */
    bool ok = ((unlink(name) == 0 || errno == ENOENT) &&
               (symlink(target, name) == 0 || errno == EEXIST)) ||
              FAIL_SYSTEM(error, name, "create");
    free(entry);
    free(name);
    free(target);
    return ok;
}

/* perf does not read the variable, but sets it for the commands that it starts. */
static char *cache_directory(void)
{
    const char *chosen = getenv("PERF_BUILDID_DIR");
    if (chosen && *chosen)
        return string_copy(chosen);
    char *configured = perf_config_value("buildid", "dir");
    if (configured && *configured)
        return configured;
    free(configured);
    const char *home = getenv("HOME");
    return string_format("%s/.debug", home && *home ? home : ".");
}

char *build_id_cache_path(const struct build_id *id, const char *name)
{
    if (!id->size)
        return NULL;
    char *cache = cache_directory();
    char *entry = build_id_path(id, cache, "/");
    char *path = string_format("%s%s", entry, name);
    free(entry);
    free(cache);
    return path;
}

bool build_id_cache_is_on(void)
{
    char *cache = cache_directory();
    bool is_on = strcmp(cache, "/dev/null") != 0;
    free(cache);
    return is_on;
}

bool build_id_cache_copy(const struct input *input, const char *path, const struct build_id *id,
                         const char *name, struct error *error)
{
    char *cache = cache_directory();
    char *entry = build_id_path(id, cache, "/");
    char *copy = string_format("%s%s", entry, name);
    bool ok = (access(entry, F_OK) == 0 || make_entry(cache, path, id, error)) &&
              copy_file(input, path, copy, id, error);
    free(copy);
    free(entry);
    free(cache);
    return ok;
}

bool build_id_cache_has(const char *path)
{
    char *cache = cache_directory();
    char *entry = string_format("%s/%s", cache, path);
    bool has = access(entry, R_OK) == 0;
    free(entry);
    free(cache);
    return has;
}

bool build_id_cache_link(const char *path, const struct build_id *id, struct error *error)
{
    char *cache = cache_directory();
    char *copy = build_id_path(id, cache, "/elf");
    struct input input = {.fd = -1};
    bool ok = make_entry(cache, path, id, error) &&
              (link(path, copy) == 0 || (input_open(&input, path, INPUT_NO_LINK, error) &&
                                         copy_file(&input, path, copy, id, error)));
    input_close(&input);
    free(copy);
    free(cache);
    return ok;
}
