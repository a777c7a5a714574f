#include "agents/v8/positions.h"

#include <stdio.h>
#include <stdlib.h>

#include "agents/v8/host.h"

#define OWN_FUNCTION (-1)

/* v8::internal::InliningPosition. Number n in the array is site n + 1. */
struct inlining {
    uint64_t call; /* a position */
    int32_t function;
    uint32_t padding;
};

struct reader {
    const uint8_t *next, *end;
    int64_t offset;
    uint64_t position;
};

static int32_t script_offset_of(uint64_t position)
{
    const bool is_external = position & 1;
    return is_external ? -1 : (int32_t)(position >> 1 & 0x3fffffff) - 1;
}

static uint32_t site_of(uint64_t position)
{
    return position >> 31 & 0xffff;
}

static bool read_number(struct reader *reader, uint64_t *number)
{
    *number = 0;
    for (unsigned shift = 0; shift < 64 && reader->next < reader->end; shift += 7) {
        *number |= (uint64_t)(*reader->next & 0x7f) << shift;
        if (!(*reader->next++ & 0x80))
            return true;
    }
    return false;
}

/* An entry is a step in the code, which has flags in its low bits, and a signed step in position.
 */
static bool read_entry(struct reader *reader, unsigned flag_bits)
{
    uint64_t step, change;
    if (!read_number(reader, &step) || !read_number(reader, &change) || step > UINT32_MAX)
        return false;
    reader->offset += (int64_t)(step >> flag_bits);
    reader->position += change >> 1 ^ -(change & 1);
    return true;
}

static unsigned count_flag_bits(void)
{
    return strtol(v8_version(), NULL, 10) >= 14 ? 2 : 1;
}

char *optimised_name(const struct optimised *code, const struct source_function *function)
{
    char *name;
    return asprintf(&name, "JS:%c%s", code->tier_mark, function->name) < 0 ? NULL : name;
}

/* `owners` has the outer function, and gets that of each site. */
static bool add_sites(struct origins *origins, struct heap *heap, const struct optimised *code,
                      const struct inlining *inlinings, size_t count,
                      struct source_function *owners, struct jitwriter_function *function)
{
    struct jitwriter_inline_site *sites = calloc(count + 1, sizeof *sites);
    function->inline_sites = sites;
    for (size_t i = 0; sites && i < count; i++) {
        uint32_t parent = site_of(inlinings[i].call);
        heap_object callee =
            inlinings[i].function == OWN_FUNCTION
                ? code->function
                : heap_element(heap, code->literals, (uint32_t)inlinings[i].function);
        if (parent > i || !origins_find(origins, heap, callee, &owners[i + 1]))
            return false;
        struct jitwriter_line call =
            origins_locate(&owners[parent], script_offset_of(inlinings[i].call));
        sites[function->inline_site_count++] = (struct jitwriter_inline_site){
            parent, call.line, call.file, optimised_name(code, &owners[i + 1])};
        if (!sites[i].name)
            return false;
    }
    return sites;
}

static bool add_lines(struct reader reader, const struct source_function *owners,
                      struct jitwriter_function *function)
{
    size_t most = (size_t)(reader.end - reader.next) / 2 + 1;
    struct jitwriter_line *lines = calloc(most, sizeof *lines);
    struct jitwriter_inline_range *ranges = calloc(most, sizeof *ranges);
    function->lines = lines;
    function->inline_ranges = ranges;
    const unsigned flag_bits = count_flag_bits();
    struct jitwriter_inline_range *open = NULL;
    while (lines && ranges && reader.next < reader.end) {
        if (!read_entry(&reader, flag_bits) || reader.offset > (int64_t)function->size ||
            site_of(reader.position) > function->inline_site_count)
            return false;
        uint32_t offset = reader.offset < 0 ? 0 : (uint32_t)reader.offset;
        uint32_t site = site_of(reader.position);
        if (offset == function->size)
            break;
        lines[function->line_count] =
            origins_locate(&owners[site], script_offset_of(reader.position));
        lines[function->line_count++].offset = offset;
        if (open && open->site == site)
            continue;
        if (open && !(open->size = offset - open->offset))
            function->inline_range_count--;
        open = site ? &ranges[function->inline_range_count++] : NULL;
        if (open)
            *open =
                (struct jitwriter_inline_range){offset, (uint32_t)function->size - offset, site};
    }
    return lines && ranges;
}

void positions_describe(struct origins *origins, struct heap *heap, const struct optimised *code,
                        struct jitwriter_function *function)
{
    size_t table_size, inlining_size;
    uint8_t *entries = heap_copy_array(heap, code->positions, 1, &table_size);
    struct inlining *inlinings = heap_copy_array(heap, code->inlinings, 1, &inlining_size);
    size_t count = inlining_size / sizeof *inlinings;
    struct source_function *owners = calloc(count + 1, sizeof *owners);
    if (!entries || !owners || !origins_find(origins, heap, code->function, owners) ||
        !add_sites(origins, heap, code, inlinings, count, owners, function) ||
        !add_lines((struct reader){entries, entries + table_size, .offset = -1}, owners, function))
        positions_free(function);
    free(owners);
    free(inlinings);
    free(entries);
}

void positions_free(struct jitwriter_function *function)
{
    for (size_t i = 0; i < function->inline_site_count; i++)
        free((void *)function->inline_sites[i].name);
    free((void *)function->inline_sites);
    free((void *)function->inline_ranges);
    free((void *)function->lines);
    *function = (struct jitwriter_function){.struct_size = sizeof *function,
                                            .name = function->name,
                                            .code = function->code,
                                            .size = function->size};
}
