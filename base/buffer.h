/* Bytes being built, in either byte order: the cursor's opposite. Free `items` when done. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#include "base/array.h"
#include "base/number.h"

struct buffer {
    uint8_t *items;
    size_t count;
    size_t capacity;
    bool swap; /* write integers in the order that is not the host's */
};

/* Adds `size` uninitialised bytes and returns where they start. */
static inline uint8_t *buffer_extend(struct buffer *buffer, size_t size)
{
    ARRAY_RESERVE(buffer, size);
    buffer->count += size;
    return buffer->items + buffer->count - size;
}

static inline void buffer_bytes(struct buffer *buffer, const void *bytes, size_t size)
{
    if (size)
        memcpy(buffer_extend(buffer, size), bytes, size);
}

static inline void buffer_zeros(struct buffer *buffer, size_t size)
{
    memset(buffer_extend(buffer, size), 0, size);
}

static inline void buffer_align(struct buffer *buffer, size_t alignment)
{
    buffer_zeros(buffer, (size_t)align_up(buffer->count, alignment) - buffer->count);
}

/* With its NUL. */
static inline void buffer_string(struct buffer *buffer, const char *text)
{
    buffer_bytes(buffer, text, strlen(text) + 1);
}

/* Overwrites the integer of `size` bytes (1 to 8) at `offset`. */
static inline void buffer_patch(struct buffer *buffer, size_t offset, uint64_t value, size_t size)
{
    bool big_endian = (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__) != buffer->swap;
    uint64_t ordered = buffer->swap ? __builtin_bswap64(value) : value;
    memcpy(buffer->items + offset, (uint8_t *)&ordered + (big_endian ? 8 - size : 0), size);
}

static inline void buffer_integer(struct buffer *buffer, uint64_t value, size_t size)
{
    buffer_extend(buffer, size);
    buffer_patch(buffer, buffer->count - size, value, size);
}

static inline void buffer_u8(struct buffer *buffer, uint8_t value)
{
    *buffer_extend(buffer, 1) = value;
}

static inline void buffer_u16(struct buffer *buffer, uint16_t value)
{
    buffer_integer(buffer, value, sizeof value);
}

static inline void buffer_u32(struct buffer *buffer, uint32_t value)
{
    buffer_integer(buffer, value, sizeof value);
}

static inline void buffer_u64(struct buffer *buffer, uint64_t value)
{
    buffer_integer(buffer, value, sizeof value);
}

/* Leaves room for a 32-bit count of the bytes between it and buffer_end_length(). */
static inline size_t buffer_begin_length(struct buffer *buffer)
{
    buffer_u32(buffer, 0);
    return buffer->count - sizeof(uint32_t);
}

static inline void buffer_end_length(struct buffer *buffer, size_t start)
{
    buffer_patch(buffer, start, buffer->count - start - sizeof(uint32_t), sizeof(uint32_t));
}

#endif
