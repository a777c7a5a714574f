#include "inject/build_id_cache.h"

#include <errno.h>
#include <unistd.h>

#include "base/file.h"
#include "base/output.h"
#include "inject/perf_config.h"
#include "inject/warning_kinds.h"

/* Makes the directories that lead to a file. */
static void make_parents(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = 0;
        mkdir(path, 0755);
        *slash = '/';
    }
}

static bool copy_file(const char *from, const char *to, struct error *error)
{
    struct input input;
    if (!input_open(&input, from, INPUT_NO_LINK, error))
        return false;
    struct output output;
    bool ok = output_create(&output, to, output_mode_for(&input.status), error) &&
              input_copy(&input, from, output.fd, to, error) && output_commit(&output, error);
    output_close(&output);
    input_close(&input);
    return ok;
}

/* The file goes to CACHE/PATH/ID/elf, and CACHE/.build-id/I/D links to its directory. */
static bool add_image(const char *cache, const char *path, const uint8_t *build_id,
                      struct error *error)
{
    struct build_id id = build_id_from(build_id, IMAGE_BUILD_ID_SIZE);
    struct build_id_text text = build_id_text(&id);
    char *copy = string_format("%s%s/%s/elf", cache, path, text.digits);
    char *name = build_id_path(&id, cache, "");
    char *target = string_format("../..%s/%s", path, text.digits);
    make_parents(copy);
    make_parents(name);
    bool ok = link(path, copy) == 0 || copy_file(path, copy, error);
    if (ok && ((unlink(name) && errno != ENOENT) || symlink(target, name)))
        ok = FAIL_SYSTEM(error, name, "create");
    free(copy);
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

bool build_id_cache_has(const char *path)
{
    char *cache = cache_directory();
    char *entry = string_format("%s/%s", cache, path);
    bool has = access(entry, R_OK) == 0;
    free(entry);
    free(cache);
    return has;
}

void build_id_cache_fill(const struct plan *plan, const struct image_store *store,
                         struct warnings *warnings)
{
    char *cache = cache_directory();
    ARRAY_FOR_EACH(planned, &plan->images) {
        char *path = string_format("%s/%s", store->directory.path, planned->name);
        struct error error;
        if (!add_image(cache, path, planned->image.build_id, &error))
            warnings_add(warnings, &warning_cache_not_filled, NULL, NO_OFFSET, "%s", error.message);
        free(path);
    }
    free(cache);
}
