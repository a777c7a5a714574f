/* Numbers as the page holds them. A large profile has millions, and JSON would be twice as big. */
#ifndef REPORT_PAGE_DIGITS_H
#define REPORT_PAGE_DIGITS_H

#include "base/buffer.h"

#define DIGIT_BITS 5u
#define MORE_DIGITS (1u << DIGIT_BITS)

/* Lowest digit first. */
static inline void put_number(struct buffer *out, uint64_t value)
{
    static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    for (; value >= MORE_DIGITS; value >>= DIGIT_BITS)
        buffer_u8(out, (uint8_t)digits[value % MORE_DIGITS + MORE_DIGITS]);
    buffer_u8(out, (uint8_t)digits[value]);
}

#endif
