#include "report/punycode.h"

#include "base/text.h"

enum {
    BASE = 36,
    T_MIN = 1,
    T_MAX = 26,
    SKEW = 38,
    DAMP = 700,
    INITIAL_BIAS = 72,
    INITIAL_CODE = 128,
};

static uint64_t adapt_bias(uint64_t delta, size_t count, bool is_first)
{
    delta /= is_first ? DAMP : 2;
    delta += delta / count;
    uint64_t bias = 0;
    for (; delta > (BASE - T_MIN) * T_MAX / 2; bias += BASE)
        delta /= BASE - T_MIN;
    return bias + (BASE - T_MIN + 1) * delta / (delta + SKEW);
}

static bool read_delta(const char **next, const char *end, uint64_t bias, uint64_t *delta)
{
    static const char digits[] = "abcdefghijklmnopqrstuvwxyz0123456789";
    *delta = 0;
    for (uint64_t weight = 1, k = BASE; *next < end && weight <= UINT32_MAX; k += BASE) {
        const char *found = memchr(digits, *(*next)++, BASE);
        if (!found)
            return false;
        uint64_t digit = (uint64_t)(found - digits);
        uint64_t threshold = min_u64(max_u64(saturating_subtract(k, bias), T_MIN), T_MAX);
        *delta += digit * weight;
        if (digit < threshold)
            return true;
        weight *= BASE - threshold;
    }
    return false;
}

bool punycode_decode(const char *text, size_t length, struct buffer *out)
{
    if (length > PUNYCODE_MAX_LENGTH)
        return false;
    uint32_t codes[PUNYCODE_MAX_LENGTH];
    const char *delimiter = memrchr(text, '_', length);
    size_t count = 0;
    for (; delimiter && text + count < delimiter; count++)
        codes[count] = (unsigned char)text[count];
    const char *first = delimiter ? delimiter + 1 : text;
    uint64_t code = INITIAL_CODE;
    uint64_t position = 0;
    uint64_t bias = INITIAL_BIAS;
    for (const char *next = first; next < text + length; position++) {
        bool is_first = next == first;
        uint64_t delta;
        if (!read_delta(&next, text + length, bias, &delta))
            return false;
        bias = adapt_bias(delta, ++count, is_first);
        code += (position + delta) / count;
        position = (position + delta) % count;
        memmove(codes + position + 1, codes + position,
                (count - 1 - (size_t)position) * sizeof *codes);
        codes[position] = (uint32_t)min_u64(code, UINT32_MAX);
    }
    for (size_t i = 0; i < count; i++)
        if (!text_append_character(out, codes[i]))
            return false;
    return true;
}
