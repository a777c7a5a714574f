/* Has libdw run a function's call frame instructions, and puts the rules that result in words. */
#include <dwarf.h>
#include <inttypes.h>
#include <stdio.h>

#include "unwind/frames.h"
#include "unwind/frames_instructions.h"

struct row_walk {
    void (*visit)(const struct frame_row *row, void *context);
    void *context;
    unsigned rows_left;
    struct buffer cfa;
    struct buffer saved;
};

PRINTF_LIKE(2, 3) static void append(struct buffer *text, const char *format, ...)
{
    char piece[64];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(piece, sizeof piece, format, arguments);
    va_end(arguments);
    buffer_bytes(text, piece, strlen(piece));
}

static void describe_cfa(struct buffer *text, Dwarf_Frame *state)
{
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_frame_cfa(state, &ops, &count) != 0 || count == 0)
        append(text, "undefined");
    else if (count == 1 && ops[0].atom == DW_OP_bregx)
        append(text, "r%" PRIu64 "%+" PRId64, ops[0].number, (int64_t)ops[0].number2);
    else
        append(text, "expression");
}

/* Leaves out a register that is unchanged or lost, and the stack pointer, which is the CFA. */
static void describe_register(struct buffer *text, Dwarf_Frame *state, int number)
{
    Dwarf_Op storage[3];
    Dwarf_Op *ops;
    size_t count;
    if (dwarf_frame_register(state, number, storage, &ops, &count) != 0 || count == 0)
        return;
    bool is_value = ops[count - 1].atom == DW_OP_stack_value;
    count -= is_value;
    bool from_cfa = ops == storage && ops[0].atom == DW_OP_call_frame_cfa;
    int64_t offset = from_cfa && count == 2 ? (int64_t)ops[1].number : 0;
    if (from_cfa && is_value && !offset)
        return;
    append(text, "%sr%d=", text->count ? " " : "", number);
    if (from_cfa)
        append(text, is_value ? "cfa%+" PRId64 : "[cfa%+" PRId64 "]", offset);
    else if (count == 1 && ops[0].atom == DW_OP_regx)
        append(text, "r%" PRIu64, ops[0].number);
    else
        append(text, "expression");
}

static void visit_row(struct row_walk *walk, Dwarf_Frame *state, uint64_t start, uint64_t end)
{
    walk->cfa.count = walk->saved.count = 0;
    describe_cfa(&walk->cfa, state);
    for (int number = 0; number <= (int)FRAME_MAX_REGISTER; number++)
        describe_register(&walk->saved, state, number);
    buffer_u8(&walk->cfa, 0);
    buffer_u8(&walk->saved, 0);
    struct frame_row row = {(uint32_t)start, (uint32_t)(end - start), (const char *)walk->cfa.items,
                            (const char *)walk->saved.items};
    walk->visit(&row, walk->context);
}

static bool walk_frame(struct row_walk *walk, Dwarf_CFI *cfi, const struct frame *frame)
{
    uint64_t frame_end = (uint64_t)frame->offset + frame->size;
    for (uint64_t start = frame->offset; start < frame_end; walk->rows_left--) {
        Dwarf_Frame *state;
        if (!walk->rows_left || dwarf_cfi_addrframe(cfi, start, &state) != 0)
            return false;
        Dwarf_Addr end = 0;
        dwarf_frame_info(state, NULL, &end, NULL);
        end = end > start ? min_u64(end, frame_end) : frame_end;
        visit_row(walk, state, start, end);
        free(state);
        start = end;
    }
    return true;
}

bool frames_for_each_row(const struct dump *dump, bool is_64_bit, struct frames frames,
                         void (*visit)(const struct frame_row *row, void *context), void *context)
{
    if (!frames.count)
        return true;
    struct frames_cfi table;
    struct target target = {target_of_dump(dump, "").machine, is_64_bit};
    bool whole = frames_cfi_open(&table, dump, target, frames);
    struct row_walk walk = {.visit = visit, .context = context, .rows_left = FRAME_MAX_ROWS};
    for (size_t i = 0; whole && i < frames.count; i++)
        whole = walk_frame(&walk, table.cfi, &frames.items[i]);

    free(walk.cfa.items);
    free(walk.saved.items);
    frames_cfi_close(&table);
    return whole;
}
