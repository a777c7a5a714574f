#include "agents/jvm/frame_map.h"

#include <jitwriter.h>
#include <stdlib.h>
#include <string.h>

enum {
    CFA_ADVANCE_4 = 0x04,
    CFA_SAME_VALUE = 0x08,
    CFA_REGISTER = 0x09,
    CFA_DEFINE = 0x0c,
    CFA_EXPRESSION = 0x10,
    CFA_OFFSET = 0x80,
    OP_BASE_REGISTER = 0x70,
    STACK_POINTER = 7,
    SENDER = 13,
    BEYOND_ANY_STACK = 1 << 30,
    RETURN_COLUMN = 16,
    WORD = 8,
    LONGEST_ROW = 24
};

bool frame_map_create(struct frame_map *map, const void *code, size_t size)
{
    *map = (struct frame_map){code, size, calloc(size, sizeof *map->states)};
    return map->states;
}

void frame_map_set(struct frame_map *map, size_t from, size_t to, unsigned state)
{
    for (; from < to && from < map->size; from++)
        map->states[from] = (uint16_t)state;
}

static uint8_t *put(uint8_t *out, const void *bytes, size_t size)
{
    return (uint8_t *)memcpy(out, bytes, size) + size;
}

/* How far above its register the caller's stack pointer is. */
static unsigned height_of(unsigned kind, unsigned number)
{
    if (kind == FRAME_OWN || kind == FRAME_OTHER)
        return 2 * WORD;
    /* A return address that is undefined would mark the stack as whole. */
    if (kind == FRAME_LOST)
        return BEYOND_ANY_STACK;
    return kind == FRAME_IN_REGISTER ? 0 : (number + 1) * WORD;
}

static uint8_t *put_row(uint8_t *out, uint32_t advance, unsigned state)
{
    bool is_by_r13 = state & FRAME_SENDER_IN_R13;
    unsigned number = state & FRAME_NUMBER_MASK, kind = (state & ~FRAME_SENDER_IN_R13) - number;
    bool is_by_rbp = kind == FRAME_OWN || kind == FRAME_OTHER;
    unsigned above = is_by_r13 ? 0 : height_of(kind, number);
    if (advance) {
        *out++ = CFA_ADVANCE_4;
        out = put(out, &advance, sizeof advance);
    }
    *out++ = CFA_DEFINE;
    *out++ = is_by_rbp ? JITWRITER_RBP : is_by_r13 ? SENDER : STACK_POINTER;
    for (; above > 0x7f; above >>= 7)
        *out++ = (uint8_t)(above | 0x80);
    *out++ = (uint8_t)above;
    out = is_by_rbp || kind == FRAME_ABOVE_RBP
              ? put(out, (uint8_t[]){CFA_OFFSET | JITWRITER_RBP, 2}, 2)
              : put(out, (uint8_t[]){CFA_SAME_VALUE, JITWRITER_RBP}, 2);
    if (is_by_r13 && kind == FRAME_ON_STACK)
        return put(out,
                   (uint8_t[]){CFA_EXPRESSION, RETURN_COLUMN, 2, OP_BASE_REGISTER + STACK_POINTER,
                               (uint8_t)(number * WORD)},
                   5);
    return kind == FRAME_IN_REGISTER
               ? put(out, (uint8_t[]){CFA_REGISTER, RETURN_COLUMN, (uint8_t)number}, 3)
               : put(out, (uint8_t[]){CFA_OFFSET | RETURN_COLUMN, 1}, 2);
}

void *frame_map_encode(const struct frame_map *map, size_t from, size_t to, size_t *size)
{
    /* Version 1, no augmentation, offsets in bytes and in words downwards, and padding. */
    static const uint8_t cie[] = {12, 0, 0, 0, 0, 0, 0, 0, 1, 0, 1, 0x80 - WORD, RETURN_COLUMN,
                                  0,  0, 0};
    struct {
        uint32_t length, distance_to_cie;
        uint64_t start, size;
    } fde = {.distance_to_cie = sizeof cie + sizeof fde.length, .size = to - from};

    const uint16_t *states = map->states;
    size_t rows = 1;
    for (size_t at = from + 1; at < to; at++)
        rows += states[at] != states[at - 1];
    uint8_t *bytes = malloc(sizeof cie + sizeof fde + rows * LONGEST_ROW);
    if (!bytes)
        return NULL;
    uint8_t *out = put_row(bytes + sizeof cie + sizeof fde, 0, states[from]);
    for (size_t at = from + 1, last = from; at < to; at++) {
        if (states[at] != states[last]) {
            out = put_row(out, (uint32_t)(at - last), states[at]);
            last = at;
        }
    }
    *size = (size_t)(out - bytes);
    fde.length = (uint32_t)(*size - sizeof cie - sizeof fde.length);
    put(put(bytes, cie, sizeof cie), &fde, sizeof fde);
    return bytes;
}
