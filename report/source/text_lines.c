#include "report/source/text_lines.h"

#include <fnmatch.h>
#include <iconv.h>

#include "base/text.h"

#define TAB_WIDTH 8u
#define UTF8_MARK "\xef\xbb\xbf"
#define LINE_SEPARATOR 0x2028u
#define PARAGRAPH_SEPARATOR 0x2029u

/* The bytes as UTF-8, with a NUL. They are left as they are if they do not fit the encoding. */
static struct buffer convert(const uint8_t *bytes, size_t size, const char *encoding)
{
    struct buffer text = {0};
    size_t left = size, room = 3 * size;
    char *in = (char *)bytes, *out = (char *)buffer_extend(&text, room);
    iconv_t converter = iconv_open("UTF-8", encoding);
    bool is_open = (intptr_t)converter != -1;
    if (is_open && iconv(converter, &in, &left, &out, &room) != (size_t)-1) {
        text.count -= room;
    } else {
        text.count = 0;
        buffer_bytes(&text, bytes, size);
    }
    if (is_open)
        iconv_close(converter);
    buffer_u8(&text, 0);
    return text;
}

static bool has_utf8_beyond_ascii(const uint8_t *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        char character[5] = {0};
        uint32_t code;
        if (bytes[i] >= 0x80 &&
            text_decode(memcpy(character, bytes + i, min_u64(size - i, 4)), &code))
            return true;
    }
    return false;
}

static const char *encoding_of(const uint8_t *bytes, size_t size)
{
    if (size >= 2 && (memcmp(bytes, "\xff\xfe", 2) == 0 || memcmp(bytes, "\xfe\xff", 2) == 0))
        return "UTF-16";
    return has_utf8_beyond_ascii(bytes, size) ? "UTF-8" : "WINDOWS-1252";
}

static bool is_javascript(const char *path)
{
    return fnmatch("*.[jt]s", path, 0) == 0 || fnmatch("*.[cm][jt]s", path, 0) == 0 ||
           fnmatch("*.[jt]sx", path, 0) == 0;
}

/* Appends one line as plain text, and returns where the next begins. */
static const char *take_line(struct buffer *line, const char *next, bool has_unicode_ends)
{
    for (size_t column = 0; *next; column++) {
        uint32_t code = 0;
        size_t length = max_u64(text_decode(next, &code), 1);
        if (code == '\n' || code == '\r' ||
            (has_unicode_ends && (code == LINE_SEPARATOR || code == PARAGRAPH_SEPARATOR)))
            return next + length + (code == '\r' && next[1] == '\n');
        if (code == '\t') {
            size_t width = TAB_WIDTH - column % TAB_WIDTH;
            memset(buffer_extend(line, width), ' ', width);
            column += width - 1;
        } else {
            char character[5] = {0};
            text_append_plain(line, memcpy(character, next, length));
        }
        next += length;
    }
    return next;
}

bool text_lines_split(struct source_file *file, const char *path, const uint8_t *bytes, size_t size)
{
    struct buffer text = convert(bytes, size, encoding_of(bytes, size)), line = {0};
    const char *next = (const char *)text.items;
    bool is_text = strlen(next) + 1 == text.count, has_unicode_ends = is_javascript(path);
    next += text_starts_with(next, UTF8_MARK) ? strlen(UTF8_MARK) : 0;
    while (is_text && *next) {
        line.count = 0;
        next = take_line(&line, next, has_unicode_ends);
        buffer_u8(&line, 0);
        *ARRAY_PUSH(&file->lines) = memory_copy(line.items, line.count);
    }
    free(line.items);
    free(text.items);
    return is_text;
}
