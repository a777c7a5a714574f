#include "jitdump/v8_lines.h"

#include "jitdump/v8_calls.h"
#include "jitdump/v8_owners.h"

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
    uint32_t numbers[V8_MOST_CLAIMS];
    uint32_t count = v8_claims_find(&functions->claims, position, numbers);
    for (uint32_t i = 0; count != NO_INDEX && i < count; i++) {
        const struct v8_function *function = &functions->list.items[numbers[i]];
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

/* Gives a file to the owners of the entries for which the record itself tells it. */
static void take_written_files(struct v8_code *code)
{
    const struct string_set *known = &code->functions->files;
    const debug_entries *entries = code->entries;
    size_t lag = names_lag(code->functions, entries);
    const char *written = NULL;
    const char *file = NULL;
    for (size_t i = 0; i + lag < entries->count; i++) {
        const struct debug_entry *entry = &entries->items[i + lag];
        if (entry->file != written) {
            uint32_t number = string_set_find(known, written = entry->file);
            file = number == NO_INDEX ? written : known->strings.items[number];
        }
        code->owners[i].file = entry->file_is_lost ? NULL : file;
    }
}

/* A stray position may fall on a true one by chance. It then stands alone among other strays. */
static void drop_lone_matches(const debug_entries *entries, struct v8_owner *owners)
{
    for (size_t first = 0, end; first < entries->count; first = end) {
        uint64_t position = debug_entry_position(&entries->items[first]);
        for (end = first + 1;
             end < entries->count && debug_entry_position(&entries->items[end]) == position;)
            end++;
        if (first && end < entries->count && !owners[first - 1].file && !owners[end].file)
            memset(&owners[first], 0, (end - first) * sizeof *owners);
    }
}

static bool set_files(debug_entries *entries, const struct v8_owner *owners)
{
    bool changed = false;
    const char *same[2] = {NULL, NULL}; /* the last two names that were found to be equal */
    for (size_t i = 0; i < entries->count; i++) {
        struct debug_entry *entry = &entries->items[i];
        const char *file = owners[i].file;
        if (!changed && entry->line > 0 && (same[0] != file || same[1] != entry->file)) {
            changed = !file || strcmp(file, entry->file) != 0;
            same[0] = file;
            same[1] = entry->file;
        }
        entry->file = file ? file : UNKNOWN_FILE;
        entry->file_is_lost = !file;
    }
    return changed;
}

static bool repair_optimised(const struct dump *dump, const struct dump_load *load,
                             const struct v8_name *name, debug_entries *entries,
                             struct inline_tree *tree)
{
    const struct v8_functions *functions = v8_functions_of(dump);
    const struct v8_function *outer = v8_function_named(functions, name->function);
    if (!outer)
        return false;
    struct v8_code code = {
        .dump = dump,
        .functions = functions,
        .load = load,
        .outer = outer,
        .tier = name->tier,
        .machine = {dump_load_code(dump, load), load->size, dump->header.elf_machine},
        .entries = entries,
        .owners = memory_zeroed(entries->count, sizeof *code.owners)};
    bool names_files = debug_entries_name_several_files(entries) ||
                       (name->tier == V8_TURBOFAN && functions->names_inlined_files);
    if (names_files)
        take_written_files(&code);
    v8_find_owners(&code);
    if (name->tier == V8_MAGLEV && !names_files && outer->evidence == V8_ALL_POSITIONS)
        drop_lone_matches(entries, code.owners);
    v8_loops loops = {0};
    v8_find_loops(&code, &loops);
    if (tree)
        v8_find_calls(&code, &loops, tree);
    free(loops.items);
    bool changed = set_files(entries, code.owners);
    free(code.owners);
    return changed;
}

bool v8_lines_repair(const struct dump *dump, const struct dump_load *load, debug_entries *entries,
                     struct inline_tree *tree)
{
    struct v8_name name;
    if (!entries->count || !v8_name_parse(dump_load_name(dump, load), &name) ||
        name.tier == V8_INTERPRETED)
        return false;
    return name.tier == V8_BASELINE ? repair_baseline(entries)
                                    : repair_optimised(dump, load, &name, entries, tree);
}
