#include "base/text.h"

#define LONGEST_MARKDOWN_NAME 200u
/* Bounded, since a caller may ask again after each byte that is not plain. */
#define QUICKLY_CHECKED 256u

size_t text_decode(const char *text, uint32_t *code)
{
    static const uint32_t lowest_code[] = {0, 0, 0x80, 0x800, 0x10000};
    const uint8_t *bytes = (const uint8_t *)text;
    *code = bytes[0];
    if (bytes[0] < 0xc0 || bytes[0] >= 0xf8)
        return bytes[0] < 0x80;
    size_t length = bytes[0] < 0xe0 ? 2 : bytes[0] < 0xf0 ? 3 : 4;
    *code &= 0x7fu >> length;
    for (size_t i = 1; i < length; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 0;
        *code = *code << 6 | (bytes[i] & 0x3fu);
    }
    bool surrogate = *code >= 0xd800 && *code <= 0xdfff;
    return *code >= lowest_code[length] && *code <= 0x10ffff && !surrogate ? length : 0;
}

bool text_append_character(struct buffer *out, uint32_t code)
{
    static const uint8_t first_bits[] = {0, 0xc0, 0xe0, 0xf0};
    if (!code || code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff))
        return false;
    unsigned more = code < 0x80 ? 0 : code < 0x800 ? 1 : code < 0x10000 ? 2 : 3;
    buffer_u8(out, (uint8_t)(first_bits[more] | code >> 6 * more));
    while (more--)
        buffer_u8(out, (uint8_t)(0x80 | (code >> 6 * more & 0x3f)));
    return true;
}

static bool is_plain(uint32_t code)
{
    bool control = code < ' ' || (code > '~' && code < 0xa0);
    bool separator_or_override = code >= 0x2028 && code <= 0x202e;
    bool isolate = code >= 0x2066 && code <= 0x2069;
    bool direction_mark = code == 0x061c || code == 0x200e || code == 0x200f;
    return !control && !separator_or_override && !isolate && !direction_mark;
}

/* Whether eight bytes are all from ' ' to '~'. */
static bool are_printable_ascii(const char *text)
{
    const uint64_t ones = UINT64_MAX / 0xff;
    uint64_t word;
    memcpy(&word, text, sizeof word);
    return !((word | (word - ' ' * ones) | (word + ones)) & 0x80 * ones);
}

size_t text_plain_length(const char *text)
{
    size_t length = 0;
    for (size_t end = strnlen(text, QUICKLY_CHECKED);
         length + sizeof(uint64_t) <= end && are_printable_ascii(text + length);)
        length += sizeof(uint64_t);
    for (;;) {
        while (text[length] >= ' ' && text[length] <= '~')
            length++;
        uint32_t code;
        size_t step = text_decode(text + length, &code);
        if (!step || !is_plain(code))
            return length;
        length += step;
    }
}

void text_append_plain(struct buffer *out, const char *text)
{
    static const char digits[] = "0123456789abcdef";
    for (;;) {
        size_t length = text_plain_length(text);
        buffer_bytes(out, text, length);
        uint8_t byte = (uint8_t)text[length];
        if (!byte)
            return;
        buffer_bytes(out, (char[]){'\\', 'x', digits[byte >> 4], digits[byte & 15]}, 4);
        text += length + 1;
    }
}

char *text_copy_plain(const char *text)
{
    struct buffer plain = {0};
    text_append_plain(&plain, text);
    buffer_u8(&plain, 0);
    return (char *)plain.items;
}

void text_print_plain(FILE *out, const char *text)
{
    char *copy = text[text_plain_length(text)] ? text_copy_plain(text) : NULL;
    fputs(copy ? copy : text, out);
    free(copy);
}

/*
 * Only in a code span is text safe from links, mentions and HTML. A backtick would end the span
 * and a bar the cell, so they are spelled as bytes that are not plain are.
 */
void text_print_markdown(FILE *out, const char *name)
{
    char *plain = text_copy_plain(name);
    size_t length = strlen(plain);
    size_t shown = length < LONGEST_MARKDOWN_NAME ? length : LONGEST_MARKDOWN_NAME;
    while ((plain[shown] & 0xc0) == 0x80)
        shown--;
    fputs(length ? "`" : "(no name)", out);
    for (size_t i = 0; i < shown; i++)
        if (plain[i] == '`' || plain[i] == '|')
            fprintf(out, "\\x%02x", plain[i]);
        else
            putc(plain[i], out);
    if (length)
        fputs(shown < length ? "`..." : "`", out);
    free(plain);
}

char *text_join(const char *const *words, size_t count, const char *separator)
{
    struct buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        buffer_bytes(&text, separator, i ? strlen(separator) : 0);
        buffer_bytes(&text, words[i], strlen(words[i]));
    }
    buffer_u8(&text, 0);
    return (char *)text.items;
}

bool text_ends_with(const char *text, const char *suffix)
{
    size_t length = strlen(text);
    size_t suffix_length = strlen(suffix);
    return length >= suffix_length && strcmp(text + length - suffix_length, suffix) == 0;
}
