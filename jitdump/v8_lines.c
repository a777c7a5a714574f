#include "jitdump/v8_lines.h"

#include "base/number.h"
#include "base/search.h"
#include "jitdump/v8_owners.h"

#define MOST_CLAIMS_TO_TRY 16u

/* Its addresses count bytecode, not machine code, so only a function of one line has a line. */
static bool repair_baseline(debug_entries *entries)
{
    bool is_one_line = true;
    ARRAY_FOR_EACH(entry, entries)
        is_one_line &= entry->line == entries->items->line;
    ARRAY_FOR_EACH(entry, entries) {
        entry->line = is_one_line ? entry->line : 0;
        entry->column = 0;
    }
    return !is_one_line;
}

static bool file_holds(const struct v8_functions *functions, const char *file, uint64_t position)
{
    const v8_places *claims = &functions->claims;
    size_t first = COUNT_PASSING(claims->count, i, claims->items[i].key < position);
    size_t end = (size_t)min_u64(claims->count, first + MOST_CLAIMS_TO_TRY);
    for (size_t i = first; i < end && claims->items[i].key == position; i++) {
        const struct v8_function *function = &functions->list.items[claims->items[i].value];
        if (function->evidence == V8_ALL_POSITIONS && strcmp(function->file, file) == 0)
            return true;
    }
    return false;
}

/* A dump does not give V8's release, so each change of file votes on whether names come late. */
static bool names_lag(const struct v8_functions *functions, const debug_entries *entries)
{
    int64_t votes = 0;
    for (size_t i = 1; i < entries->count; i++) {
        const struct debug_entry *entry = &entries->items[i - 1];
        uint64_t position = debug_entry_position(entry);
        if (entry[1].file != entry->file)
            votes += file_holds(functions, entry[1].file, position) -
                     file_holds(functions, entry->file, position);
    }
    return votes >= 0;
}

/* Sets `files` for the entries whose file the record itself tells. */
static void take_written_files(const struct v8_functions *functions, const debug_entries *entries,
                               const char **files)
{
    size_t lag = names_lag(functions, entries);
    for (size_t i = 0; i + lag < entries->count; i++)
        if (!entries->items[i + lag].file_is_lost)
            files[i] = entries->items[i + lag].file;
}

/* A stray position may fall on a true one by chance. It then stands alone among other strays. */
static void drop_lone_matches(const debug_entries *entries, const char **files)
{
    for (size_t first = 0, end; first < entries->count; first = end) {
        uint64_t position = debug_entry_position(&entries->items[first]);
        for (end = first + 1;
             end < entries->count && debug_entry_position(&entries->items[end]) == position;)
            end++;
        if (first && end < entries->count && !files[first - 1] && !files[end])
            memset(&files[first], 0, (end - first) * sizeof *files);
    }
}

static bool repair_optimised(const struct dump *dump, const struct dump_load *load,
                             const struct v8_name *name, debug_entries *entries)
{
    const struct v8_functions *functions = v8_functions_of(dump);
    const struct v8_function *outer = v8_function_named(functions, name->function);
    if (!outer)
        return false;
    const char **files = memory_zeroed(entries->count, sizeof *files);
    bool names_files = debug_entries_name_several_files(entries) ||
                       (name->tier == V8_TURBOFAN && functions->names_inlined_files);
    if (names_files)
        take_written_files(functions, entries, files);
    struct v8_owners owners = {.functions = functions,
                               .outer = outer,
                               .load = load,
                               .tier = name->tier,
                               .entries = entries};
    for (size_t i = 0; i < entries->count; i++) {
        const struct v8_function *owner =
            files[i] ? NULL : v8_owner_of(&owners, debug_entry_position(&entries->items[i]));
        files[i] = owner ? owner->file : files[i];
    }
    v8_owners_free(&owners);
    if (name->tier == V8_MAGLEV && !names_files && outer->evidence == V8_ALL_POSITIONS)
        drop_lone_matches(entries, files);
    bool changed = false;
    for (size_t i = 0; i < entries->count; i++) {
        struct debug_entry *entry = &entries->items[i];
        changed |= entry->line > 0 && (!files[i] || strcmp(files[i], entry->file) != 0);
        entry->file = files[i] ? files[i] : UNKNOWN_FILE;
        entry->file_is_lost = !files[i];
    }
    free(files);
    return changed;
}

bool v8_lines_repair(const struct dump *dump, const struct dump_load *load, debug_entries *entries)
{
    struct v8_name name;
    if (!entries->count || !v8_name_parse(dump_load_name(dump, load), &name) ||
        name.tier == V8_INTERPRETED)
        return false;
    return name.tier == V8_BASELINE ? repair_baseline(entries)
                                    : repair_optimised(dump, load, &name, entries);
}
