/* Integers in groups of seven bits, lowest first, as DWARF has them. */
#ifndef BASE_LEB128_H
#define BASE_LEB128_H

#include "base/buffer.h"
#include "base/cursor.h"

static inline void buffer_uleb128(struct buffer *buffer, uint64_t value)
{
    for (; value >= 0x80; value >>= 7)
        buffer_u8(buffer, (uint8_t)(value | 0x80));
    buffer_u8(buffer, (uint8_t)value);
}

static inline void buffer_sleb128(struct buffer *buffer, int64_t value)
{
    for (; value < -0x40 || value >= 0x40; value >>= 7)
        buffer_u8(buffer, (uint8_t)((uint64_t)value | 0x80));
    buffer_u8(buffer, (uint8_t)((uint64_t)value & 0x7f));
}

/* A number of more than ten bytes is an overrun. A signed one comes back in two's complement. */
static inline uint64_t cursor_leb128(struct cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    for (unsigned shift = 0; shift < 64; shift += 7) {
        uint8_t byte = cursor_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            return is_signed && byte >= 0x40 ? value | UINT64_MAX << shift << 7 : value;
    }
    cursor_take(cursor, UINT64_MAX);
    return 0;
}

#endif
