/*
 * The text of a script, as V8 and source maps count it: one byte for each UTF-16 unit. All that is
 * not ASCII is one letter.
 */
#ifndef SOURCEMAP_CODE_H
#define SOURCEMAP_CODE_H

#include "base/array.h"
#include "base/buffer.h"

#define CODE_OTHER_LETTER '\x80'

struct code {
    struct buffer units; /* it starts with a line end, and ends with one and a NUL */
    ARRAY(uint64_t) line_starts;
    bool has_mark; /* a byte order mark was left out */
};

/* A NUL must follow the `size` bytes. */
void code_init(struct code *code, const char *text, size_t size);
void code_free(struct code *code);

/* NULL if there is no such line, or it ends before that column. */
const char *code_at(const struct code *code, uint64_t position);
uint64_t code_position(const struct code *code, const char *at);

static inline const char *code_start(const struct code *code)
{
    return (const char *)code->units.items + 1;
}

static inline bool is_word_letter(char letter)
{
    return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z') ||
           (letter >= '0' && letter <= '9') || letter == '_' || letter == '$' || letter == '#' ||
           letter == CODE_OTHER_LETTER;
}

/* Whether that whole word starts there. */
bool code_has_word(const char *at, const char *word);
/* Where the blanks that end at `end` begin, and the same for a word. */
const char *code_before_blanks(const struct code *code, const char *end);
const char *code_before_word(const char *end);

#endif
