/* _ZN, then parts that each begin with their length, of which the last is a hash, and then E. */
#include <ctype.h>

#include "base/text.h"
#include "report/demangle.h"

#define HASH_LENGTH 17u

/* Appends what an escape such as $LT$ or $u20$ stands for. Returns its length, or 0. */
static size_t add_escape(struct buffer *out, const char *text)
{
    static const char *const escapes[] = {"@$SP$", "*$BP$", "&$RF$", "<$LT$",
                                          ">$GT$", "($LP$", ")$RP$", ",$C$"};
    for (size_t i = 0; i < LENGTH_OF(escapes); i++)
        if (text_starts_with(text, escapes[i] + 1)) {
            buffer_u8(out, (uint8_t)*escapes[i]);
            return strlen(escapes[i] + 1);
        }
    if (!text_starts_with(text, "$u") || !isxdigit((unsigned char)text[2]))
        return 0;
    char *end;
    unsigned long code = strtoul(text + 2, &end, 16);
    if (*end != '$' || code > UINT32_MAX || !text_append_character(out, (uint32_t)code))
        return 0;
    return (size_t)(end + 1 - text);
}

static void add_part(struct buffer *out, const char *part, size_t length)
{
    for (size_t i = text_starts_with(part, "_$"); i < length;) {
        size_t taken = part[i] == '$' ? add_escape(out, part + i) : 0;
        if (!taken && i + 1 < length && text_starts_with(part + i, "..")) {
            buffer_bytes(out, "::", 2);
            taken = 2;
        }
        if (!taken)
            buffer_u8(out, (uint8_t)part[i++]);
        i += taken;
    }
}

static bool is_final_hash(const char *part, size_t length)
{
    return length == HASH_LENGTH && *part == 'h' &&
           strspn(part + 1, "0123456789abcdef") == HASH_LENGTH - 1 && part[length] == 'E' &&
           (!part[length + 1] || part[length + 1] == '.');
}

char *demangle_rust_legacy(const char *symbol)
{
    if (!text_starts_with(symbol, "_ZN") || !strstr(symbol, "17h"))
        return NULL;
    struct buffer out = {0};
    for (const char *next = symbol + 3; isdigit((unsigned char)*next);) {
        char *part;
        size_t length = strtoul(next, &part, 10);
        if (strnlen(part, length) < length)
            break;
        if (out.count && is_final_hash(part, length)) {
            buffer_u8(&out, 0);
            return (char *)out.items;
        }
        if (out.count)
            buffer_bytes(&out, "::", 2);
        add_part(&out, part, length);
        next = part + length;
    }
    free(out.items);
    return NULL;
}
