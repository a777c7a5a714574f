/* A source file as tokens, and how to give up on it. */
#ifndef TOYJIT_SOURCE_H
#define TOYJIT_SOURCE_H

#include <limits.h>
#include <stdint.h>

enum {
    MAX_TOKENS = 4096,
    MAX_TOKEN_SIZE = 32
};

/* A word, a number or one mark. The last token of a file is "". */
struct token {
    char text[MAX_TOKEN_SIZE];
    uint32_t line;
};

struct source {
    char path[PATH_MAX]; /* absolute, so that `perf annotate` finds it from anywhere */
    struct token tokens[MAX_TOKENS];
};

/* Returns the first token. */
const struct token *tokenize(struct source *source, const char *path);

_Noreturn void die(const char *format, ...) __attribute__((format(printf, 1, 2)));
_Noreturn void die_of_errno(const char *subject);

#endif
