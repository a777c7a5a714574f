#include "sourcemap/finder.h"

#include "base/files/file.h"
#include "base/text.h"
#include "base/url.h"
#include "sourcemap/edited_sources.h"
#include "sourcemap/warning_kinds.h"
#include "sourcemap/witness.h"

struct script_process {
    struct store store;
    struct witness witness;
    struct tsx_entries opened;
    struct string_set files;
    ARRAY(struct found_script) found; /* by the number of the file */
};

struct inquiry {
    struct script_finder *finder;
    struct script_process *process;
    const char *file; /* as logged */
    const char *path;
};

static struct script_process *process_of(struct script_finder *finder, const struct dump *dump)
{
    uint64_t *known = number_map_at(&finder->processes, (uintptr_t)dump, 0);
    if (!*known) {
        struct script_process *process = memory_zeroed(1, sizeof *process);
        process->store =
            (struct store){path_directory(dump->path), finder->input_flags, finder->keeps_copies};
        process->witness.dump = dump;
        tsx_entries_add_noted(&process->opened, &process->store, dump->header.pid);
        *known = (uintptr_t)process;
    }
    return (struct script_process *)(uintptr_t)*known;
}

static uint64_t load_time(const struct inquiry *inquiry)
{
    return witness_load_time(&inquiry->process->witness, inquiry->file);
}

static const struct script *script_at(const struct inquiry *inquiry, const char *path,
                                      bool is_cache_entry)
{
    struct script_finder *finder = inquiry->finder;
    const struct store *store = &inquiry->process->store;
    uint32_t number = string_set_add(&finder->paths, path);
    if (number < finder->scripts.count)
        return finder->scripts.items[number];
    struct script *script = is_cache_entry ? script_read_compiled(store, path)
                                           : script_read(store, path, finder->warnings);
    if (script && script->has_map && !is_cache_entry)
        drop_edited_sources(script, load_time(inquiry), finder->warnings);
    return *ARRAY_PUSH(&finder->scripts) = script;
}

static bool has_run(const struct inquiry *inquiry, const struct script *script, uint32_t *shift)
{
    return script &&
           witness_confirms(&inquiry->process->witness, inquiry->file, &script->code, shift);
}

static bool have_same_mappings(const struct script *a, const struct script *b)
{
    return json_equal(json_object_get(a->map.json, "mappings"),
                      json_object_get(b->map.json, "mappings"));
}

/* A moved comment changes the map but not the code, so of two that fit, neither is taken. */
static struct found_script find_entry(const struct inquiry *inquiry,
                                      const struct tsx_entries *entries, uint64_t earliest)
{
    struct found_script found = {.is_in_memory = true};
    for (uint32_t i = tsx_entries_first(entries, inquiry->path); i != NO_INDEX;
         i = entries->list.items[i].next) {
        const struct tsx_entry *entry = &entries->list.items[i];
        const struct script *script =
            entry->modified >= earliest ? script_at(inquiry, entry->path, true) : NULL;
        if (!has_run(inquiry, script, &found.shift))
            continue;
        if (found.script && !have_same_mappings(found.script, script))
            return (struct found_script){.is_in_memory = true};
        found.script = script;
    }
    return found;
}

static struct found_script find_in_tsx_cache(const struct inquiry *inquiry, uint64_t earliest)
{
    struct script_finder *finder = inquiry->finder;
    if (!finder->has_listed_cache)
        tsx_entries_add_cached(&finder->cached, &inquiry->process->store);
    finder->has_listed_cache = true;
    return find_entry(inquiry, &finder->cached, earliest);
}

/* Deno keeps the last script that it made of each file, with an inline map. */
static struct found_script find_in_deno_cache(const struct inquiry *inquiry, uint64_t earliest)
{
    const char *own = getenv("DENO_DIR"), *caches = getenv("XDG_CACHE_HOME"),
               *home = getenv("HOME");
    char *path =
        own      ? string_format("%s/gen/file%s.js", own, inquiry->path)
        : caches ? string_format("%s/deno/gen/file%s.js", caches, inquiry->path)
                 : string_format("%s/.cache/deno/gen/file%s.js", home ? home : "", inquiry->path);
    struct found_script found = {.script = script_at(inquiry, path, false), .is_in_memory = true};
    free(path);
    if (!has_run(inquiry, found.script, &found.shift) || !found.script->has_map ||
        found.script->modified < earliest)
        found.script = NULL;
    return found;
}

/* With no note, a cache is trusted only if the source is older than both the entry and the run. */
static struct found_script find_compiled(const struct inquiry *inquiry, const struct script *source)
{
    struct found_script found = {.is_in_memory = true};
    if (source && source->modified <= load_time(inquiry))
        found = witness_has_seen_tsx(&inquiry->process->witness)
                    ? find_in_tsx_cache(inquiry, source->modified)
                    : find_in_deno_cache(inquiry, source->modified);
    if (!found.script)
        warnings_add(inquiry->finder->warnings, &warning_compiled_in_memory, inquiry->path,
                     NO_OFFSET,
                     "other code ran under its name, and no source map for that was found");
    return found;
}

static bool needs_compiling(const char *path)
{
    static const char *const endings[] = {".ts", ".mts", ".cts", ".tsx", ".jsx"};
    for (size_t i = 0; i < LENGTH_OF(endings); i++)
        if (text_ends_with(path, endings[i]))
            return true;
    return false;
}

static struct found_script find_on_disk(const struct inquiry *inquiry)
{
    struct script_process *process = inquiry->process;
    bool may_be_compiled = needs_compiling(inquiry->path) || process->opened.paths.strings.count;
    if (!may_be_compiled &&
        !script_may_have_map(&process->store, inquiry->path, inquiry->finder->warnings))
        return (struct found_script){0};
    struct found_script found = {.script = script_at(inquiry, inquiry->path, false)};
    if (needs_compiling(inquiry->path) && witness_has_seen_tsx(&process->witness))
        return find_compiled(inquiry, found.script);
    if (!found.script)
        return found;
    bool fits = has_run(inquiry, found.script, &found.shift);
    bool is_newer = found.script->modified > load_time(inquiry);
    if (!fits && (needs_compiling(inquiry->path) || (may_be_compiled && !is_newer)))
        return find_compiled(inquiry, found.script);
    if (found.script->has_map && fits && !is_newer)
        return found;
    if (found.script->has_map)
        warnings_add(inquiry->finder->warnings, &warning_stale_source_map, inquiry->path, NO_OFFSET,
                     "%s",
                     is_newer ? "it or its source map changed after the program loaded it"
                              : "is not the code that ran, so its source map is not used");
    return (struct found_script){0};
}

/* NULL if the name is no file's. Free the result. */
static char *path_of(const char *file)
{
    char *url = memory_require(strndup(file, strcspn(file, "?#")));
    char *path = *file == '/' ? string_copy(file) : url_file_path(url);
    free(url);
    return path;
}

static struct found_script inquire(struct script_finder *finder, struct script_process *process,
                                   const char *file)
{
    char *path = path_of(file);
    if (!path)
        return (struct found_script){0};
    const struct inquiry inquiry = {finder, process, file, path};
    struct found_script found = find_entry(&inquiry, &process->opened, 0);
    if (!found.script)
        found = find_on_disk(&inquiry);
    free(path);
    return found;
}

bool script_finder_knows(struct script_finder *finder, const struct dump *dump, const char *file)
{
    return string_set_find(&process_of(finder, dump)->files, file) != NO_INDEX;
}

struct found_script script_finder_find(struct script_finder *finder, const struct dump *dump,
                                       const char **file)
{
    struct script_process *process = process_of(finder, dump);
    uint32_t number = string_set_add(&process->files, *file);
    *file = process->files.strings.items[number];
    if (number == process->found.count) {
        struct found_script found = inquire(finder, process, *file);
        *ARRAY_PUSH(&process->found) = found;
    }
    return process->found.items[number];
}

void script_finder_free(struct script_finder *finder)
{
    ARRAY_FOR_EACH(entry, &finder->processes.entries) {
        struct script_process *process = (struct script_process *)(uintptr_t)entry->value;
        free(process->store.folder);
        witness_free(&process->witness);
        tsx_entries_free(&process->opened);
        string_set_free(&process->files);
        free(process->found.items);
        free(process);
    }
    number_map_free(&finder->processes);
    string_set_free(&finder->paths);
    ARRAY_FOR_EACH(script, &finder->scripts)
        script_free(*script);
    free(finder->scripts.items);
    tsx_entries_free(&finder->cached);
}
