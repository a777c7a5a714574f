#include "inject/image/dwarf_lines.h"

#include <dwarf.h>

#include "base/leb128.h"
#include "native/dwarf_paths.h"

enum {
    VERSION = 4,
    LONG_NAME = 256,
    LINE_BASE = -3,
    LINE_RANGE = 8,
    OPCODE_BASE = DW_LNS_set_isa + 1,
    MAX_SPECIAL_ADVANCE = (UINT8_MAX - OPCODE_BASE - (LINE_RANGE - 1)) / LINE_RANGE,
};

void line_encoder_start(struct line_encoder *encoder)
{
    encoder->unit++;
    encoder->unit_files.count = 0;
}

/* Many rows or calls may share one long name, which is then read only once. */
static uint32_t index_of_name(struct line_encoder *encoder, const char *name)
{
    if (strnlen(name, LONG_NAME) < LONG_NAME)
        return string_set_add(&encoder->names, name);
    uint64_t *known = number_map_at(&encoder->long_names, (uintptr_t)name, 0);
    if (!*known)
        *known = string_set_add(&encoder->names, name) + UINT64_C(1);
    return (uint32_t)(*known - 1);
}

uint32_t line_encoder_file(struct line_encoder *encoder, const char *name)
{
    uint32_t index = index_of_name(encoder, name);
    if (index == encoder->files.count)
        *ARRAY_PUSH(&encoder->files) = (struct source_file){.path = source_path_for_image(name)};
    struct source_file *file = &encoder->files.items[index];
    if (file->unit != encoder->unit) {
        *ARRAY_PUSH(&encoder->unit_files) = index;
        file->unit = encoder->unit;
        file->number = (uint32_t)encoder->unit_files.count;
    }
    return file->number;
}

static void add_extended_opcode(struct buffer *out, uint8_t opcode, size_t operand_size)
{
    buffer_bytes(out, (uint8_t[]){0, (uint8_t)(1 + operand_size), opcode}, 3);
}

static void add_operation(struct buffer *out, uint8_t opcode, uint64_t operand)
{
    buffer_u8(out, opcode);
    buffer_uleb128(out, operand);
}

static void add_row(struct buffer *out, uint32_t advance, int64_t line_step)
{
    if (line_step < LINE_BASE || line_step >= LINE_BASE + LINE_RANGE) {
        buffer_u8(out, DW_LNS_advance_line);
        buffer_sleb128(out, line_step);
        line_step = 0;
    }
    if (advance > MAX_SPECIAL_ADVANCE) {
        add_operation(out, DW_LNS_advance_pc, advance);
        advance = 0;
    }
    buffer_u8(out, (uint8_t)(OPCODE_BASE + (line_step - LINE_BASE) + advance * LINE_RANGE));
}

/* Encodes the rows up to the next that has no line, and returns that one. */
static const struct line_row *add_sequence(struct line_encoder *encoder, const struct line_row *row,
                                           const struct line_row *end, uint32_t code_size)
{
    struct buffer *out = &encoder->program;
    struct line_row state = {.offset = row->offset, .line = 1};
    uint32_t file = 1;
    for (; row < end && row->line; state = *row++) {
        if (row->file != state.file) {
            uint32_t previous = file;
            file = line_encoder_file(encoder, row->file);
            if (file != previous)
                add_operation(out, DW_LNS_set_file, file);
        }
        if (row->column != state.column)
            add_operation(out, DW_LNS_set_column, row->column);
        add_row(out, row->offset - state.offset, (int64_t)row->line - state.line);
    }
    add_operation(out, DW_LNS_advance_pc, (row < end ? row->offset : code_size) - state.offset);
    add_extended_opcode(out, DW_LNE_end_sequence, 0);
    return row;
}

static void add_header(const struct line_encoder *encoder, struct buffer *out)
{
    static const uint8_t parameters[] = {
        1, /* the least length of an instruction */
        1, /* operations in an instruction */
        1, /* each row starts a statement */
        (uint8_t)LINE_BASE,
        LINE_RANGE,
        OPCODE_BASE,
    };
    static const uint8_t operand_counts[OPCODE_BASE - 1] = {0, 1, 1, 1, 1, 0, 0, 0, 1, 0, 0, 1};
    buffer_bytes(out, parameters, sizeof parameters);
    buffer_bytes(out, operand_counts, sizeof operand_counts);
    buffer_u8(out, 0); /* no directories */
    ARRAY_FOR_EACH(index, &encoder->unit_files) {
        buffer_string(out, encoder->files.items[*index].path);
        buffer_zeros(out, 3); /* no directory, time or size */
    }
    buffer_u8(out, 0);
}

void line_encoder_finish(struct line_encoder *encoder, const struct line_table *table,
                         uint64_t address, uint32_t size, size_t address_size, struct buffer *out)
{
    struct buffer *program = &encoder->program;
    program->count = 0;
    program->swap = out->swap;
    for (size_t next = 0; next < table->rows.count; next++) {
        const struct line_row *rows = table->rows.items;
        if (!rows[next].line)
            continue;
        add_extended_opcode(program, DW_LNE_set_address, address_size);
        buffer_integer(program, address + rows[next].offset, address_size);
        next = (size_t)(add_sequence(encoder, &rows[next], rows + table->rows.count, size) - rows);
    }

    size_t unit = buffer_begin_length(out);
    buffer_u16(out, VERSION);
    size_t header = buffer_begin_length(out);
    add_header(encoder, out);
    buffer_end_length(out, header);
    buffer_bytes(out, program->items, program->count);
    buffer_end_length(out, unit);
}

void line_encoder_free(struct line_encoder *encoder)
{
    ARRAY_FOR_EACH(file, &encoder->files)
        free(file->path);
    free(encoder->files.items);
    free(encoder->unit_files.items);
    free(encoder->program.items);
    string_set_free(&encoder->names);
    number_map_free(&encoder->long_names);
}
