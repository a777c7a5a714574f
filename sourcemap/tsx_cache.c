#include "sourcemap/tsx_cache.h"

#include <glob.h>
#include <inttypes.h>
#include <jansson.h>
#include <unistd.h>

#include "base/files/text_file.h"
#include "sourcemap/tsx_note.h"
#include "sourcemap/urls.h"

#define SOURCES_KEY "\"sources\":[" /* within a JSON string, its quotes would be escaped */

/* Without parsing the code and the map, which most entries are not wanted for. */
static char *source_of(const char *entry, const char *path)
{
    const char *key = strstr(entry, SOURCES_KEY);
    json_t *name =
        key ? json_loads(key + strlen(SOURCES_KEY), JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, NULL)
            : NULL;
    char *source = json_is_string(name) ? url_resolve(json_string_value(name), path) : NULL;
    json_decref(name);
    return source;
}

static void add_entry(struct tsx_entries *entries, const struct store *store, const char *path)
{
    struct whole_file file;
    struct error ignored;
    if (string_set_find(&entries->paths, path) != NO_INDEX)
        return;
    path = string_set_keep(&entries->paths, path);
    if (!store_read(store, path, &file, &ignored))
        return;
    char *source = source_of(file.text, path);
    free(file.text);
    if (!source)
        return;
    uint32_t number = string_set_add(&entries->sources, source);
    free(source);
    if (number == entries->firsts.count)
        *ARRAY_PUSH(&entries->firsts) = NO_INDEX;
    *ARRAY_PUSH(&entries->list) =
        (struct tsx_entry){path, file.modified, entries->firsts.items[number]};
    entries->firsts.items[number] = (uint32_t)entries->list.count - 1;
}

void tsx_entries_add_noted(struct tsx_entries *entries, const struct store *store, uint32_t pid)
{
    char *path = string_format("%s/" NOTE_TSX_ENTRIES "%" PRIu32, store->folder, pid);
    struct whole_file note;
    struct error ignored;
    if (whole_file_read(&note, path, store->input_flags, STORE_MAX_SIZE, &ignored))
        for (char *rest = note.text, *line; (line = text_file_next_line(&rest));)
            add_entry(entries, store, line);
    free(note.text);
    free(path);
}

void tsx_entries_add_cached(struct tsx_entries *entries, const struct store *store)
{
    const char *temporary = getenv("TMPDIR");
    /* It is tsx-cache-UID, or tsx-UID in older releases. */
    char *pattern = string_format(
        "%s/tsx*-%u/[0-9]*-*", temporary && *temporary ? temporary : "/tmp", (unsigned)geteuid());
    glob_t found = {0};
    struct stat status;
    if (glob(pattern, 0, NULL, &found) == 0)
        for (size_t i = 0; i < found.gl_pathc; i++)
            if (lstat(found.gl_pathv[i], &status) == 0 && status.st_uid == geteuid())
                add_entry(entries, store, found.gl_pathv[i]);
    globfree(&found);
    free(pattern);
}

void tsx_entries_free(struct tsx_entries *entries)
{
    string_set_free(&entries->paths);
    string_set_free(&entries->sources);
    free(entries->list.items);
    free(entries->firsts.items);
}

uint32_t tsx_entries_first(const struct tsx_entries *entries, const char *source)
{
    uint32_t number = string_set_find(&entries->sources, source);
    return number == NO_INDEX ? NO_INDEX : entries->firsts.items[number];
}
