/*
 * The one way to read untrusted bytes. A read past the end gives zeros or NULL and sets `overrun`,
 * which stays set: read a whole structure, then check once.
 */
#ifndef BASE_CURSOR_H
#define BASE_CURSOR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define HOST_IS_BIG_ENDIAN (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__)

struct cursor {
    const uint8_t *next;
    size_t left;
    bool swap; /* the bytes are not in the host's order */
    bool overrun;
};

static inline struct cursor cursor_over(const void *bytes, size_t size, bool swap)
{
    return (struct cursor){.next = bytes, .left = size, .swap = swap};
}

/* Steps over `size` bytes and returns where they start. */
static inline const uint8_t *cursor_take(struct cursor *cursor, uint64_t size)
{
    if (size > cursor->left) {
        cursor->overrun = true;
        cursor->left = 0;
        return NULL;
    }
    const uint8_t *start = cursor->next;
    if (size) {
        cursor->next += size;
        cursor->left -= (size_t)size;
    }
    return start;
}

/* Steps over `count` items and returns a cursor over just those. */
static inline struct cursor cursor_slice(struct cursor *cursor, uint64_t count, size_t item_size)
{
    uint64_t size;
    if (__builtin_mul_overflow(count, item_size, &size))
        size = UINT64_MAX;
    struct cursor slice = cursor_over(cursor_take(cursor, size), 0, cursor->swap);
    slice.overrun = cursor->overrun;
    slice.left = slice.overrun ? 0 : (size_t)size;
    return slice;
}

/* Asks for all its bytes at once, for a reader that would otherwise wait for each in turn. */
static inline void cursor_prefetch(struct cursor cursor)
{
    const size_t cache_line = 64;
    for (size_t at = 0; at < cursor.left; at += cache_line)
        __builtin_prefetch(cursor.next + at, 0, 0);
}

/* Copies bytes out as they are. After an overrun, `out` is unchanged. */
static inline void cursor_copy(struct cursor *cursor, void *out, size_t size)
{
    const uint8_t *bytes = cursor_take(cursor, size);
    if (bytes)
        memcpy(out, bytes, size);
}

static inline uint8_t cursor_u8(struct cursor *cursor)
{
    uint8_t value = 0;
    cursor_copy(cursor, &value, sizeof value);
    return value;
}

static inline uint16_t cursor_u16(struct cursor *cursor)
{
    uint16_t value = 0;
    cursor_copy(cursor, &value, sizeof value);
    return cursor->swap ? __builtin_bswap16(value) : value;
}

static inline uint32_t cursor_u32(struct cursor *cursor)
{
    uint32_t value = 0;
    cursor_copy(cursor, &value, sizeof value);
    return cursor->swap ? __builtin_bswap32(value) : value;
}

static inline uint64_t cursor_u64(struct cursor *cursor)
{
    uint64_t value = 0;
    cursor_copy(cursor, &value, sizeof value);
    return cursor->swap ? __builtin_bswap64(value) : value;
}

/* Steps over a string and its NUL. A string with no NUL is an overrun, and reads as "". */
static inline const char *cursor_string(struct cursor *cursor)
{
    const uint8_t *end = cursor->left ? memchr(cursor->next, 0, cursor->left) : NULL;
    const uint8_t *text = cursor_take(cursor, end ? (size_t)(end - cursor->next) + 1 : UINT64_MAX);
    return text ? (const char *)text : "";
}

static inline bool bytes_are_zero(const uint8_t *bytes, size_t size)
{
    return !size || (!bytes[0] && memcmp(bytes, bytes + 1, size - 1) == 0);
}

#endif
