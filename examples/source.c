#include "source.h"

#include <ctype.h>
#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void die(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("toyjit: ", stderr);
    vfprintf(stderr, format, arguments);
    fputs("\n", stderr);
    va_end(arguments);
    exit(EXIT_FAILURE);
}

void die_of_errno(const char *subject)
{
    die("%s: %s", subject, strerror(errno));
}

/* Returns the first character after spaces and comments. */
static int skip_blanks(FILE *file, uint32_t *line)
{
    for (;;) {
        int next = getc(file);
        if (next == '#')
            while (next != '\n' && next != EOF)
                next = getc(file);
        if (!isspace(next))
            return next;
        *line += next == '\n';
    }
}

static int is_word_character(int character)
{
    return isalnum(character) || character == '_';
}

const struct token *tokenize(struct source *source, const char *path)
{
    FILE *file = fopen(path, "r");
    if (!file || !realpath(path, source->path))
        die_of_errno(path);
    uint32_t line = 1;
    struct token *token = source->tokens;
    for (int next; (next = skip_blanks(file, &line)) != EOF; token++) {
        if (token == &source->tokens[MAX_TOKENS - 1])
            die("%s:%u: the file has too many tokens", source->path, line);
        if (!isgraph(next))
            die("%s:%u: byte 0x%02x is not part of the language", source->path, line, next);
        *token = (struct token){.text = {(char)next}, .line = line};
        if (!is_word_character(next))
            continue;
        for (size_t length = 1; is_word_character(next = getc(file)); length++) {
            if (length == MAX_TOKEN_SIZE - 1)
                die("%s:%u: '%s...' is too long", source->path, line, token->text);
            token->text[length] = (char)next;
        }
        ungetc(next, file);
    }
    if (ferror(file))
        die_of_errno(path);
    fclose(file);
    *token = (struct token){.line = line};
    return source->tokens;
}
