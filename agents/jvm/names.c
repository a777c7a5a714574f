#include "agents/jvm/names.h"

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    SURROGATE_SIZE = 3
};

/* The ten bits of a surrogate whose second byte begins with `kind`, or -1. */
static int32_t surrogate_at(const uint8_t *bytes, uint8_t kind)
{
    if (bytes[0] != 0xed || (bytes[1] & 0xf0) != kind || !bytes[2])
        return -1;
    return (bytes[1] & 0x0f) << 6 | (bytes[2] & 0x3f);
}

static void make_standard_utf8(char *text)
{
    uint8_t *out = (uint8_t *)text;
    for (const uint8_t *next = out; *next;) {
        int32_t high = surrogate_at(next, 0xa0);
        int32_t low = high < 0 ? -1 : surrogate_at(next + SURROGATE_SIZE, 0xb0);
        if (low < 0) {
            *out++ = *next++;
            continue;
        }
        int32_t code = 0x10000 + (high << 10 | low);
        *out++ = (uint8_t)(0xf0 | code >> 18);
        for (int shift = 12; shift >= 0; shift -= 6)
            *out++ = (uint8_t)(0x80 | (code >> shift & 0x3f));
        next += 2 * SURROGATE_SIZE;
    }
    *out = 0;
}

char *standard_copy(const char *modified_utf8)
{
    char *text = strdup(modified_utf8);
    if (text)
        make_standard_utf8(text);
    return text;
}

static const char *primitive_name(char letter)
{
    static const char letters[] = "BCDFIJSZ";
    static const char *const names[] = {"byte", "char", "double", "float",
                                        "int",  "long", "short",  "boolean"};
    const char *found = letter ? strchr(letters, letter) : NULL;
    return found ? names[found - letters] : "?";
}

/* Appends one parameter's type without its package, and returns what follows it. */
static const char *put_type(char **out, const char *type)
{
    size_t dimensions = strspn(type, "[");
    type += dimensions;
    if (*type == 'L') {
        const char *start = ++type;
        for (; *type && *type != ';'; type++)
            if (*type == '/')
                start = type + 1;
        *out = mempcpy(*out, start, (size_t)(type - start));
    } else {
        *out = stpcpy(*out, primitive_name(*type));
    }
    while (dimensions--)
        *out = stpcpy(*out, "[]");
    return *type ? type + 1 : type;
}

char *dotted_name(const char *class_name)
{
    char *text = strndup(class_name, strcspn(class_name, ";"));
    for (char *next = text; next && *next; next++)
        if (*next == '/')
            *next = '.';
    return text;
}

char *readable_method_name(const char *class_name, const char *name, const char *signature)
{
    /* That is the most that one letter of the signature can become. */
    char *text = malloc(strlen(class_name) + strlen(name) + strlen(signature) * sizeof ", boolean" +
                        sizeof ".()");
    if (!text)
        return NULL;
    char *out = stpcpy(stpcpy(stpcpy(stpcpy(text, class_name), "."), name), "(");
    const char *first = signature + (*signature == '(');
    for (const char *type = first; *type && *type != ')'; type = put_type(&out, type))
        out = stpcpy(out, type == first ? "" : ", ");
    stpcpy(out, ")");
    make_standard_utf8(text);
    return text;
}

char *source_path(const char *class_signature, const char *file_name)
{
    const char *class_name = class_signature + (*class_signature == 'L');
    const char *slash = strrchr(class_name, '/');
    /* Some compilers name the file by a path of their own. */
    int package_length = slash && !strchr(file_name, '/') ? (int)(slash + 1 - class_name) : 0;
    char *path;
    if (asprintf(&path, "%.*s%s", package_length, class_name, file_name) < 0)
        return NULL;
    make_standard_utf8(path);
    return path;
}
