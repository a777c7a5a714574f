#include "report/jit_functions.h"

#include "analysis/spellings/lookup.h"
#include "base/search.h"
#include "jitdump/kinship.h"
#include "native/dwarf_paths.h"

#define FUNCTIONS_BETWEEN_RELEASES 256u
#define LONG_FILE_NAME 512u

/* Many rows can share one long name, so that is read once, and then known by its address. */
static uint32_t keep_file(struct string_set *strings, struct number_map *long_files,
                          const char *file, uint32_t previous)
{
    if (strnlen(file, LONG_FILE_NAME) < LONG_FILE_NAME)
        return previous != NO_INDEX && strcmp(file, strings->strings.items[previous]) == 0
                   ? previous
                   : string_set_add(strings, file);
    uint64_t *known = number_map_at(long_files, (uintptr_t)file, 0);
    if (!*known)
        *known = (uint64_t)string_set_add(strings, file) + 1;
    return (uint32_t)(*known - 1);
}

static void copy_lines(struct jit_functions *functions)
{
    struct number_map long_files = {0};
    struct jit_line last = {.file = NO_INDEX};
    ARRAY_FOR_EACH(row, &functions->table.rows) {
        uint32_t file = keep_file(&functions->strings, &long_files, row->file, last.file);
        if (file == last.file && row->line == last.line && row->column == last.column)
            continue;
        last = (struct jit_line){row->offset, row->line, row->column, file};
        *ARRAY_PUSH(&functions->lines) = last;
    }
    number_map_free(&long_files);
}

static const char *keep_name(struct jit_functions *functions, const char *name)
{
    return string_set_keep(&functions->strings, *name ? name : IMAGE_UNNAMED);
}

/* Only V8's names say where a function is defined. */
static bool reads_lines(const struct jit_functions *functions, const struct dump *dump)
{
    return functions->needs_lines || !dump_is_from_v8(dump);
}

static struct jit_function read_function(struct jit_functions *functions, const struct dump *dump,
                                         const struct dump_load *load)
{
    dump_prefetch_load(dump, load);
    struct jit_function function = {
        .name = keep_name(functions,
                          source_maps_name(functions->maps, dump, dump_frame_name(dump, load))),
        .first_line = functions->lines.count};
    struct line_table *lines = reads_lines(functions, dump) ? &functions->table : NULL;
    dump_read_source(dump, load, lines, &function.inlines, functions->warnings);
    source_maps_apply(functions->maps, dump, lines, &function.inlines);
    if (lines)
        copy_lines(functions);
    function.line_count = functions->lines.count - function.first_line;
    return function;
}

static const struct jit_function *find_function(struct jit_functions *functions,
                                                const struct dump *dump,
                                                const struct dump_load *load)
{
    uint64_t *known = number_map_at(&functions->by_load, (uintptr_t)load, 0);
    if (!*known) {
        struct jit_function function = read_function(functions, dump, load);
        *ARRAY_PUSH(&functions->list) = function;
        *known = functions->list.count;
        if (functions->list.count % FUNCTIONS_BETWEEN_RELEASES == 0)
            dump_release_pages(dump);
    }
    return &functions->list.items[*known - 1];
}

static const char *shown_file(struct jit_functions *functions, const struct dump *dump,
                              const char *logged)
{
    return reads_lines(functions, dump) ? source_path_from_dump(logged, &functions->strings) : NULL;
}

void jit_functions_describe(struct jit_functions *functions, const struct dump *dump,
                            const struct dump_load *load, uint32_t offset,
                            struct source_frames *frames)
{
    const struct jit_function *function = find_function(functions, dump, load);
    source_frames_begin(frames, function->name);

    const struct inline_site *sites = function->inlines.sites.items;
    for (uint32_t site = inline_tree_site_at(&function->inlines, offset); site;
         site = sites[site - 1].parent)
        *ARRAY_PUSH(&functions->calls) = site;
    while (functions->calls.count) {
        const struct inline_site *site =
            &sites[functions->calls.items[--functions->calls.count] - 1];
        source_frames_add_call(frames, site->name, shown_file(functions, dump, site->call_file),
                               site->call_line);
    }

    if (!function->line_count)
        return;
    const struct jit_line *lines = &functions->lines.items[function->first_line];
    if (spelling_needs_entry(function->name) && !lines->offset && lines->line)
        frames->list.items->entry = (struct entry_line){
            shown_file(functions, dump, functions->strings.strings.items[lines->file]),
            lines->line};
    size_t started = COUNT_PASSING(function->line_count, i, lines[i].offset <= offset);
    if (!started)
        return;
    const char *file = functions->strings.strings.items[lines[started - 1].file];
    source_frames_set_line(frames, shown_file(functions, dump, file), lines[started - 1].line,
                           lines[started - 1].column);
}

void jit_functions_free(struct jit_functions *functions)
{
    ARRAY_FOR_EACH(function, &functions->list)
        inline_tree_free(&function->inlines);
    free(functions->list.items);
    number_map_free(&functions->by_load);
    free(functions->lines.items);
    string_set_free(&functions->strings);
    free(functions->table.rows.items);
    free(functions->calls.items);
}
