#include "sourcemap/urls.h"

#include <ctype.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/text.h"
#include "base/url.h"

#define KEYWORD "sourceMappingURL="
#define BLANKS " \t\r\n"

int base64_digit(char digit)
{
    if (digit >= 'A' && digit <= 'Z')
        return digit - 'A';
    if (digit >= 'a' && digit <= 'z')
        return digit - 'a' + 26;
    if (digit >= '0' && digit <= '9')
        return digit - '0' + 52;
    return digit == '+' ? 62 : digit == '/' ? 63 : -1;
}

bool url_has_scheme(const char *url)
{
    size_t length = strspn(url, "abcdefghijklmnopqrstuvwxyz0123456789+-.");
    return length && url[length] == ':';
}

/* By its spelling, as for a URL. The path is absolute. */
static void remove_dots(char *path)
{
    char *out = path;
    for (const char *part = path; *part;) {
        part += strspn(part, "/");
        size_t length = strcspn(part, "/");
        if (length == 2 && text_starts_with(part, "..")) {
            while (out > path && *--out != '/')
                continue;
        } else if (length > 1 || (length && *part != '.')) {
            *out++ = '/';
            out = (char *)memmove(out, part, length) + length;
        }
        part += length;
    }
    *out = 0;
}

static char *path_from(const char *base, const char *path)
{
    char *folder = path_directory(base);
    char *whole = string_format("%s/%s", *path == '/' ? "" : folder, path);
    free(folder);
    remove_dots(whole);
    return whole;
}

char *url_resolve(const char *url, const char *base)
{
    char *decoded = url_file_path(url);
    if (!decoded && url_has_scheme(url))
        return string_copy(url);
    decoded = decoded ? decoded : url_decode(url);
    char *path = path_from(base, decoded);
    free(decoded);
    if (!strchr(url, '%'))
        return path;
    /* tsc and others write paths, in which a percent sign is itself. */
    char *literal = path_from(base, url);
    bool is_literal = access(path, F_OK) != 0 && access(literal, F_OK) == 0;
    free(is_literal ? path : literal);
    return is_literal ? literal : path;
}

static void decode_base64(const char *text, struct buffer *data)
{
    uint32_t bits = 0, count = 0;
    for (int digit; (digit = base64_digit(*text)) >= 0; text++) {
        bits = (bits & 0xff) << 6 | (uint32_t)digit;
        count += 6;
        if (count >= 8)
            buffer_u8(data, (uint8_t)(bits >> (count -= 8)));
    }
}

bool url_read_data(const char *url, struct buffer *data)
{
    const char *comma = strchr(url, ',');
    if (!comma || !text_starts_with(url, "data:"))
        return false;
    char *decoded = url_decode(comma + 1);
    if (memmem(url, (size_t)(comma - url), ";base64", strlen(";base64")))
        decode_base64(decoded, data);
    else
        buffer_bytes(data, decoded, strlen(decoded));
    free(decoded);
    return true;
}

static bool is_only_comments(const char *text)
{
    text += strspn(text, BLANKS);
    text += text_starts_with(text, "*/") ? 2 : 0;
    while (text_starts_with(text += strspn(text, BLANKS), "//"))
        text += strcspn(text, "\r\n");
    return !*text;
}

/* A script that makes maps itself has the keyword in its strings, where code follows it. */
char *url_of_map(const char *script, size_t size)
{
    const char *end = script + size, *url = NULL;
    for (const char *next = script;
         (next = memmem(next, (size_t)(end - next), KEYWORD, strlen(KEYWORD)));
         next += strlen(KEYWORD)) {
        const char *mark = next;
        while (mark > script && isblank((unsigned char)mark[-1]))
            mark--;
        if (mark - script >= 3 && (mark[-1] == '#' || mark[-1] == '@') &&
            (mark[-2] == '/' || mark[-2] == '*') && mark[-3] == '/')
            url = next + strlen(KEYWORD);
    }
    size_t length = url ? strcspn(url, BLANKS "\"`*") : 0;
    return length && is_only_comments(url + length) ? memory_require(strndup(url, length)) : NULL;
}

bool may_end_inline_map(const char *tail, size_t size)
{
    /* Code has one of these soon; the head of a URL has some too. */
    return strcspn(tail, BLANKS ";=") > size / 2 ||
           memmem(tail, size, "base64,", strlen("base64,"));
}
