#include "native/dwarf_paths.h"

#include <ctype.h>

#include "base/text.h"

#define FILE_SCHEME "file://"
#define ESCAPED_COLON "%3A"
#define NO_NAME "<unknown>"

/* Undoes the URL's %XX escapes. Free the result. */
static char *decode_url_path(const char *path)
{
    char *decoded = string_copy(path);
    char *out = decoded;
    for (const unsigned char *next = (const unsigned char *)path; *next; next++) {
        bool is_escape = next[0] == '%' && isxdigit(next[1]) && isxdigit(next[2]);
        long byte = is_escape ? strtol((char[]){(char)next[1], (char)next[2], 0}, NULL, 16) : 0;
        *out++ = (char)(byte ? byte : *next);
        next += byte ? 2 : 0;
    }
    *out = 0;
    return decoded;
}

/* A file: URL becomes its path, which lets perf annotate open it. NULL for any other name. */
static char *path_of_url(const char *name)
{
    return text_starts_with(name, FILE_SCHEME "/") ? decode_url_path(name + strlen(FILE_SCHEME))
                                                   : NULL;
}

/* Free the result. */
static char *replace_all(const char *text, const char *old, const char *new)
{
    struct buffer out = {0};
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old)) {
        buffer_bytes(&out, text, (size_t)(found - text));
        buffer_bytes(&out, new, strlen(new));
    }
    buffer_string(&out, text);
    return (char *)out.items;
}

static const char *keep_and_free(struct string_set *kept, char *path)
{
    const char *copy = string_set_keep(kept, path);
    free(path);
    return copy;
}

char *source_path_for_image(const char *logged)
{
    char *decoded = path_of_url(logged);
    char *plain = text_copy_plain(decoded ? decoded : *logged ? logged : NO_NAME);
    char *path = replace_all(plain, ":", ESCAPED_COLON);
    free(plain);
    free(decoded);
    return path;
}

const char *source_path_from_dump(const char *logged, struct string_set *kept)
{
    char *decoded = path_of_url(logged);
    return decoded ? keep_and_free(kept, decoded) : *logged ? logged : NO_NAME;
}

const char *source_path_from_image(const char *path, struct string_set *kept)
{
    if (text_starts_with(path, IMAGE_SOURCE_DIRECTORY "/"))
        path += strlen(IMAGE_SOURCE_DIRECTORY "/");
    return strstr(path, ESCAPED_COLON) ? keep_and_free(kept, replace_all(path, ESCAPED_COLON, ":"))
                                       : path;
}
