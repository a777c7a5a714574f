/* Text that came from a file, made safe to show. */
#ifndef BASE_TEXT_H
#define BASE_TEXT_H

#include <stdbool.h>
#include <stdio.h>

#include "base/buffer.h"

/* Reads one UTF-8 character and returns its length, or 0 if the bytes are not one. */
size_t text_decode(const char *text, uint32_t *code);

/* Appends one as UTF-8. False if no character, or only NUL, has that code. */
bool text_append_character(struct buffer *out, uint32_t code);

/*
 * Plain text is valid UTF-8 with no control characters, line separators or changes of direction.
 * Returns how many leading bytes of `text` are plain.
 */
size_t text_plain_length(const char *text);

/* These three spell each byte that is not plain as \xNN. The first adds no NUL. */
void text_append_plain(struct buffer *out, const char *text);
void text_print_plain(FILE *out, const char *text);
NEVER_NULL char *text_copy_plain(const char *text);
/* The same for a cell of a Markdown table. A very long name is cut. */
void text_print_markdown(FILE *out, const char *name);

/* Free the result. */
NEVER_NULL char *text_join(const char *const *words, size_t count, const char *separator);

static inline bool text_starts_with(const char *text, const char *prefix)
{
    return !*prefix || (*text == *prefix && strncmp(text, prefix, strlen(prefix)) == 0);
}

bool text_ends_with(const char *text, const char *suffix);

/* The ending of a plural noun. */
static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
