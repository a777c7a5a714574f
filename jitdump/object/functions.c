#include "jitdump/object/functions.h"

#include "base/number.h"
#include "base/number_map.h"
#include "base/search.h"
#include "jitdump/object/dwarf.h"
#include "jitdump/objects.h"
#include "jitdump/warning_kinds.h"

static const struct object_dwarf *dwarf_of(const struct dump *dump,
                                           const struct dump_object *object)
{
    struct dump_shared *shared = dump->shared;
    pthread_mutex_lock(&shared->objects_lock);
    if (!shared->objects)
        shared->objects = memory_zeroed(dump->objects.count, sizeof(struct object_dwarf *));
    struct object_dwarf **known = &shared->objects[object - dump->objects.items];
    if (!*known) {
        *known = memory_zeroed(1, sizeof **known);
        struct object_contents contents;
        if (dump_read_object(dump, object, &contents))
            object_dwarf_read(*known, dump, contents.elf);
    }
    pthread_mutex_unlock(&shared->objects_lock);
    return *known;
}

void objects_forget(const struct dump *dump)
{
    struct object_dwarf **all = dump->shared->objects;
    for (size_t i = 0; all && i < dump->objects.count; i++) {
        if (all[i])
            object_dwarf_free(all[i]);
        free(all[i]);
    }
    free(all);
}

void object_read_lines(const struct dump *dump, const struct dump_load *load,
                       struct line_table *table, struct warnings *warnings)
{
    const struct dump_object *object = dump_object_of(dump, load);
    if (!object)
        return;
    const struct object_dwarf *dwarf = dwarf_of(dump, object);
    if (dwarf->fault && warnings)
        warnings_add(warnings, &warning_invalid_object, dump->path, object->offset,
                     "the object that holds '%.200s' gives no lines: %s",
                     dump_load_name(dump, load), dwarf->fault);
    const struct object_line *lines = dwarf->lines.items;
    size_t count = dwarf->lines.count;
    for (size_t i = COUNT_PASSING(count, n, lines[n].address < load->address);
         i < count && lines[i].address - load->address < load->size; i++) {
        if (i + 1 < count && lines[i + 1].address == lines[i].address)
            continue;
        *ARRAY_PUSH(&table->rows) = lines[i].row;
        ARRAY_LAST(&table->rows)->offset = (uint32_t)(lines[i].address - load->address);
    }
}

struct flattener {
    const struct object_dwarf *dwarf;
    struct inline_tree *tree;
    uint64_t start, done; /* addresses */
    ARRAY(struct object_span) open;
    ARRAY(uint32_t) callers;
    struct number_map numbers; /* in the tree, by the object's */
};

static uint32_t number_in_tree(struct flattener *flat, uint32_t site)
{
    const struct inline_site *sites = flat->dwarf->sites.items;
    for (; site && !*number_map_at(&flat->numbers, site, 0); site = sites[site - 1].parent)
        *ARRAY_PUSH(&flat->callers) = site;
    uint32_t number = (uint32_t)*number_map_at(&flat->numbers, site, 0);
    while (flat->callers.count) {
        site = flat->callers.items[--flat->callers.count];
        *ARRAY_PUSH(&flat->tree->sites) = sites[site - 1];
        ARRAY_LAST(&flat->tree->sites)->parent = number;
        number = (uint32_t)flat->tree->sites.count;
        *number_map_at(&flat->numbers, site, 0) = number;
    }
    return number;
}

/* Gives the code up to `address` to the innermost calls that are open. */
static void advance(struct flattener *flat, uint64_t address)
{
    while (flat->open.count && flat->done < address) {
        struct object_span innermost = *ARRAY_LAST(&flat->open);
        uint64_t end = min_u64(innermost.end, address);
        if (end > flat->done) {
            struct jitdump_inline_range range = {(uint32_t)(flat->done - flat->start),
                                                 (uint32_t)(end - flat->done),
                                                 number_in_tree(flat, innermost.site)};
            *ARRAY_PUSH(&flat->tree->ranges) = range;
            flat->done = end;
        }
        flat->open.count -= innermost.end <= address;
    }
    flat->done = address;
}

void object_read_inline_tree(const struct dump *dump, const struct dump_load *load,
                             struct inline_tree *tree)
{
    const struct dump_object *object = dump_object_of(dump, load);
    if (!object)
        return;
    struct flattener flat = {dwarf_of(dump, object), tree, load->address, .done = load->address};
    const struct object_span *spans = flat.dwarf->spans.items;
    size_t count = flat.dwarf->spans.count;
    for (size_t i = COUNT_PASSING(count, n, spans[n].start < load->address);
         i < count && spans[i].start - load->address < load->size; i++) {
        advance(&flat, spans[i].start);
        *ARRAY_PUSH(&flat.open) = spans[i];
    }
    advance(&flat, load->address + load->size);
    free(flat.open.items);
    free(flat.callers.items);
    number_map_free(&flat.numbers);
}
