#include "inject/image/dwarf_units.h"

#include <dwarf.h>

#include "base/leb128.h"
#include "base/text.h"
#include "native/dwarf_paths.h"

enum {
    INFO_VERSION = 4,
    RANGES_VERSION = 2
};

enum abbreviation {
    END_OF_CHILDREN,
    UNIT,
    FUNCTION,
    CALLEE,
    INLINED_CALL
};

/*
 * Every code is below 128, and so is its own LEB128. Given no linkage name, GNU addr2line calls
 * inlined code by the symbol around it.
 */
/* clang-format off */
static const uint8_t abbreviations[] = {
    UNIT, DW_TAG_compile_unit, DW_CHILDREN_yes,
        DW_AT_name, DW_FORM_strp,
        DW_AT_comp_dir, DW_FORM_string,
        DW_AT_stmt_list, DW_FORM_sec_offset,
        DW_AT_low_pc, DW_FORM_addr,
        DW_AT_high_pc, DW_FORM_data4,
        0, 0,
    FUNCTION, DW_TAG_subprogram, DW_CHILDREN_yes,
        DW_AT_name, DW_FORM_strp,
        DW_AT_linkage_name, DW_FORM_strp,
        DW_AT_low_pc, DW_FORM_addr,
        DW_AT_high_pc, DW_FORM_data4,
        0, 0,
    CALLEE, DW_TAG_subprogram, DW_CHILDREN_no,
        DW_AT_name, DW_FORM_strp,
        DW_AT_linkage_name, DW_FORM_strp,
        DW_AT_inline, DW_FORM_data1,
        0, 0,
    INLINED_CALL, DW_TAG_inlined_subroutine, DW_CHILDREN_yes,
        DW_AT_abstract_origin, DW_FORM_ref4,
        DW_AT_call_file, DW_FORM_udata,
        DW_AT_call_line, DW_FORM_udata,
        DW_AT_low_pc, DW_FORM_addr,
        DW_AT_high_pc, DW_FORM_data4,
        0, 0,
    0,
};
/* clang-format on */

void unit_encoder_start(struct unit_encoder *encoder, bool is_64_bit, bool swap)
{
    struct buffer *sections[] = {&encoder->info, &encoder->ranges, &encoder->lines,
                                 &encoder->strings};
    for (size_t i = 0; i < LENGTH_OF(sections); i++) {
        sections[i]->count = 0;
        sections[i]->swap = swap;
    }
    number_map_free(&encoder->callee_names);
    if (!encoder->abbreviations.count)
        buffer_bytes(&encoder->abbreviations, abbreviations, sizeof abbreviations);
    encoder->address_size = is_64_bit ? sizeof(uint64_t) : sizeof(uint32_t);
}

static void add_address_range(struct unit_encoder *encoder, const struct unit_function *function)
{
    struct buffer *out = &encoder->ranges;
    size_t start = buffer_begin_length(out);
    buffer_u16(out, RANGES_VERSION);
    buffer_u32(out, (uint32_t)encoder->info.count);
    buffer_u8(out, (uint8_t)encoder->address_size);
    buffer_u8(out, 0); /* no segments */
    buffer_align(out, 2 * encoder->address_size);
    buffer_integer(out, function->address, encoder->address_size);
    buffer_integer(out, function->size, encoder->address_size);
    buffer_zeros(out, 2 * encoder->address_size);
    buffer_end_length(out, start);
}

static void begin_named_entry(struct buffer *out, enum abbreviation kind, uint32_t name)
{
    buffer_u8(out, (uint8_t)kind);
    buffer_u32(out, name);
    buffer_u32(out, name);
}

/* How much has been written since the encoder started. */
static uint64_t encoded_size(const struct unit_encoder *encoder)
{
    return (uint64_t)encoder->info.count + encoder->strings.count;
}

/* Its offset among the strings, which never start with a callee's name. */
static uint32_t callee_name(struct unit_encoder *encoder, const char *name)
{
    uint64_t *offset = number_map_at(&encoder->callee_names, (uintptr_t)name, 0);
    if (!*offset) {
        *offset = encoder->strings.count;
        text_append_plain(&encoder->strings, name);
        buffer_u8(&encoder->strings, 0);
    }
    return (uint32_t)*offset;
}

static bool add_callees(struct unit_encoder *encoder, const struct inline_tree *tree, size_t unit,
                        uint64_t size_limit)
{
    encoder->sites.count = 0;
    *ARRAY_PUSH(&encoder->sites) = (struct site_state){.is_open = true}; /* the function itself */
    uint64_t file_bytes = 0;
    ARRAY_FOR_EACH(site, &tree->sites) {
        size_t known_files = encoder->line_encoder.unit_files.count;
        uint32_t file = line_encoder_file(&encoder->line_encoder, site->call_file);
        file_bytes += file > known_files ? strlen(site->call_file) : 0;
        *ARRAY_PUSH(&encoder->sites) =
            (struct site_state){.origin = (uint32_t)(encoder->info.count - unit), .file = file};
        begin_named_entry(&encoder->info, CALLEE, callee_name(encoder, site->name));
        buffer_u8(&encoder->info, DW_INL_inlined);
        if (encoded_size(encoder) + file_bytes > size_limit)
            return false;
    }
    return true;
}

/* Ends each open call that is deeper than `site`. */
static void close_calls(struct unit_encoder *encoder, uint32_t site, uint32_t end)
{
    for (; encoder->open.count && ARRAY_LAST(&encoder->open)->number != site;
         encoder->open.count--) {
        const struct open_site *open = ARRAY_LAST(&encoder->open);
        buffer_patch(&encoder->info, open->size_field, end - open->start, sizeof(uint32_t));
        buffer_u8(&encoder->info, END_OF_CHILDREN);
        encoder->sites.items[open->number].is_open = false;
    }
}

static void open_call(struct unit_encoder *encoder, const struct unit_function *function,
                      uint32_t number, uint32_t start)
{
    struct site_state *state = &encoder->sites.items[number];
    struct buffer *out = &encoder->info;
    buffer_u8(out, INLINED_CALL);
    buffer_u32(out, state->origin);
    buffer_uleb128(out, state->file);
    buffer_uleb128(out, function->inlines->sites.items[number - 1].call_line);
    buffer_integer(out, function->address + start, encoder->address_size);
    *ARRAY_PUSH(&encoder->open) = (struct open_site){number, start, out->count};
    buffer_u32(out, 0);
    state->is_open = true;
}

/* A call gets one entry for each unbroken stretch of its code, so none needs a range list. */
static bool add_inlined_calls(struct unit_encoder *encoder, const struct unit_function *function,
                              uint64_t size_limit)
{
    const struct inline_tree *tree = function->inlines;
    encoder->open.count = 0;
    uint32_t end = 0;
    ARRAY_FOR_EACH(range, &tree->ranges) {
        if (range->offset != end)
            close_calls(encoder, 0, end);
        uint32_t site = range->site;
        for (encoder->path.count = 0; !encoder->sites.items[site].is_open;
             site = tree->sites.items[site - 1].parent)
            *ARRAY_PUSH(&encoder->path) = site;
        close_calls(encoder, site, end);
        while (encoder->path.count)
            open_call(encoder, function, encoder->path.items[--encoder->path.count], range->offset);
        end = range->offset + range->size;
        if (encoded_size(encoder) > size_limit)
            return false;
    }
    close_calls(encoder, 0, end);
    return true;
}

/* Shared names and deep calls let a small tree ask for a huge unit. */
static uint64_t growth_limit(const struct inline_tree *tree)
{
    uint64_t dump_size = tree->sites.count * sizeof(struct jitdump_inline_site) +
                         tree->ranges.count * sizeof(struct jitdump_inline_range);
    return JITDUMP_MAX_NAME_LENGTH + dump_size * UNIT_MAX_INLINE_GROWTH;
}

static bool add_function(struct unit_encoder *encoder, const struct unit_function *function,
                         size_t unit, uint32_t name)
{
    uint64_t size_limit = encoded_size(encoder) + growth_limit(function->inlines);
    line_encoder_start(&encoder->line_encoder);
    if (!add_callees(encoder, function->inlines, unit, size_limit))
        return false;
    begin_named_entry(&encoder->info, FUNCTION, name);
    buffer_integer(&encoder->info, function->address, encoder->address_size);
    buffer_u32(&encoder->info, function->size);
    if (!add_inlined_calls(encoder, function, size_limit))
        return false;
    buffer_u8(&encoder->info, END_OF_CHILDREN);
    return true;
}

/* Copies the rows up to `offset`, and makes sure that one starts there. */
static void split_at(struct line_table *split, const struct line_table *lines, size_t *copied,
                     uint32_t offset)
{
    while (*copied < lines->rows.count && lines->rows.items[*copied].offset <= offset)
        *ARRAY_PUSH(&split->rows) = lines->rows.items[(*copied)++];
    if (!split->rows.count || ARRAY_LAST(&split->rows)->offset == offset)
        return;
    struct line_row row = *ARRAY_LAST(&split->rows);
    row.offset = offset;
    *ARRAY_PUSH(&split->rows) = row;
}

/* eu-addr2line looks for inlined calls where a row starts, so no row may span two of them. */
static const struct line_table *lines_split_at_calls(struct unit_encoder *encoder,
                                                     const struct unit_function *function)
{
    const struct line_table *lines = function->lines;
    if (!function->inlines->ranges.count)
        return lines;
    struct line_table *split = &encoder->split_lines;
    split->rows.count = 0;
    size_t copied = 0;
    ARRAY_FOR_EACH(range, &function->inlines->ranges) {
        split_at(split, lines, &copied, range->offset);
        if (range->offset + range->size < function->size)
            split_at(split, lines, &copied, range->offset + range->size);
    }
    while (copied < lines->rows.count)
        *ARRAY_PUSH(&split->rows) = lines->rows.items[copied++];
    return split;
}

bool unit_encoder_add(struct unit_encoder *encoder, const struct unit_function *function)
{
    if (!function->lines->rows.count && !function->inlines->ranges.count)
        return true;
    add_address_range(encoder, function);
    uint32_t name = (uint32_t)encoder->strings.count;
    buffer_string(&encoder->strings, function->name);

    struct buffer *out = &encoder->info;
    size_t unit = buffer_begin_length(out);
    buffer_u16(out, INFO_VERSION);
    buffer_u32(out, 0); /* all units share the abbreviations */
    buffer_u8(out, (uint8_t)encoder->address_size);
    buffer_u8(out, UNIT);
    buffer_u32(out, name);
    buffer_string(out, IMAGE_SOURCE_DIRECTORY);
    buffer_u32(out, (uint32_t)encoder->lines.count);
    buffer_integer(out, function->address, encoder->address_size);
    buffer_u32(out, function->size);

    size_t info_size = out->count;
    size_t strings_size = encoder->strings.count;
    bool whole = add_function(encoder, function, unit, name);
    if (!whole) {
        struct unit_function flat = *function;
        flat.inlines = &(struct inline_tree){0};
        out->count = info_size;
        encoder->strings.count = strings_size;
        number_map_free(&encoder->callee_names);
        add_function(encoder, &flat, unit, name);
    }
    buffer_u8(out, END_OF_CHILDREN);
    buffer_end_length(out, unit);
    line_encoder_finish(&encoder->line_encoder, lines_split_at_calls(encoder, function),
                        function->address, function->size, encoder->address_size, &encoder->lines);
    return whole;
}

void unit_encoder_free(struct unit_encoder *encoder)
{
    free(encoder->abbreviations.items);
    free(encoder->info.items);
    free(encoder->ranges.items);
    free(encoder->lines.items);
    free(encoder->strings.items);
    free(encoder->split_lines.rows.items);
    free(encoder->sites.items);
    free(encoder->open.items);
    free(encoder->path.items);
    number_map_free(&encoder->callee_names);
    line_encoder_free(&encoder->line_encoder);
}
