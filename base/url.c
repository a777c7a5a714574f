#include "base/url.h"

#include <ctype.h>

#include "base/text.h"

#define FILE_SCHEME "file://"

char *url_decode(const char *text)
{
    char *decoded = string_copy(text);
    char *out = decoded;
    for (const unsigned char *next = (const unsigned char *)text; *next; next++) {
        bool is_escape = next[0] == '%' && isxdigit(next[1]) && isxdigit(next[2]);
        long byte = is_escape ? strtol((char[]){(char)next[1], (char)next[2], 0}, NULL, 16) : 0;
        *out++ = (char)(byte ? byte : *next);
        next += byte ? 2 : 0;
    }
    *out = 0;
    return decoded;
}

char *url_file_path(const char *url)
{
    return text_starts_with(url, FILE_SCHEME "/") ? url_decode(url + strlen(FILE_SCHEME)) : NULL;
}
