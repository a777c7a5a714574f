#include "native/dwarf_paths.h"

#include <inttypes.h>

#include "base/files/file.h"
#include "base/text.h"
#include "base/url.h"

#define ESCAPED_COLON "%3A"
#define NO_NAME "<unknown>"
#define TEXT_FILE_ENDING ".source"
#define TEXT_HASH_DIGITS 16u
#define LONGEST_TEXT_NAME 220u /* with the rest, less than NAME_MAX */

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
    char *decoded = url_file_path(logged);
    char *plain = text_copy_plain(decoded ? decoded : *logged ? logged : NO_NAME);
    char *path = replace_all(plain, ":", ESCAPED_COLON);
    free(plain);
    free(decoded);
    return path;
}

char *source_text_file_name(const char *logged, uint64_t text_hash)
{
    char *decoded = url_file_path(logged);
    char *plain = text_copy_plain(decoded ? decoded : logged);
    struct buffer name = {0};
    uint32_t code;
    for (const char *next = plain; *next && name.count < LONGEST_TEXT_NAME;) {
        size_t length = text_decode(next, &code);
        char escape[4];
        if (strchr("/:%", *next))
            buffer_bytes(&name, escape,
                         (size_t)snprintf(escape, sizeof escape, "%%%02X", code & 0x7f));
        else
            buffer_bytes(&name, next, length);
        next += length;
    }
    buffer_u8(&name, 0);
    char *whole = string_format("%s.%0*" PRIx64 TEXT_FILE_ENDING, (char *)name.items,
                                (int)TEXT_HASH_DIGITS, text_hash);
    free(name.items);
    free(plain);
    free(decoded);
    return whole;
}

char *source_name_of_text_file(const char *path)
{
    const char *base = path_base(path);
    size_t added = strlen(".") + TEXT_HASH_DIGITS + strlen(TEXT_FILE_ENDING), length = strlen(base);
    if (length < added || !text_ends_with(base, TEXT_FILE_ENDING) || base[length - added] != '.' ||
        strspn(base + length - added + 1, "0123456789abcdef") != TEXT_HASH_DIGITS)
        return NULL;
    char *escaped = memory_require(strndup(base, length - added));
    char *name = url_decode(escaped);
    free(escaped);
    return name;
}

const char *source_path_from_dump(const char *logged, struct string_set *kept)
{
    char *decoded = url_file_path(logged);
    return decoded ? keep_and_free(kept, decoded) : *logged ? logged : NO_NAME;
}

const char *source_path_from_image(const char *path, struct string_set *kept)
{
    char *name = source_name_of_text_file(path);
    if (name)
        return keep_and_free(kept, name);
    if (text_starts_with(path, IMAGE_SOURCE_DIRECTORY "/"))
        path += strlen(IMAGE_SOURCE_DIRECTORY "/");
    return strstr(path, ESCAPED_COLON) ? keep_and_free(kept, replace_all(path, ESCAPED_COLON, ":"))
                                       : path;
}
