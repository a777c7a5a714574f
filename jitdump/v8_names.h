/* What the name of a piece of V8's code says: "JS:*hot /srv/app.js:3:21". */
#ifndef JITDUMP_V8_NAMES_H
#define JITDUMP_V8_NAMES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The frame of an interpreted function that has no name of its own. */
#define V8_INTERPRETER "Builtin:InterpreterEntryTrampoline"

enum v8_tier {
    V8_INTERPRETED,
    V8_BASELINE,
    V8_MAGLEV,
    V8_TURBOFAN,
};

struct v8_name {
    enum v8_tier tier;
    bool is_for_one_closure;
    const char *function; /* "hot /srv/app.js:3:21", which all its tiers share */
    size_t file_end;      /* in `function` */
    uint64_t start;       /* a position, or 0 if the name was cut short */
};

/* A line and a column as one number, which sorts as they do. */
static inline uint64_t v8_position(uint32_t line, uint32_t column)
{
    return (uint64_t)line << 32 | column;
}

static inline uint32_t v8_line_of(uint64_t position)
{
    return (uint32_t)(position >> 32);
}

/* False for code that is not JavaScript, such as a builtin. */
bool v8_name_parse(const char *text, struct v8_name *name);
/* The reverse. Free the result. */
char *v8_name_make(const char *function, enum v8_tier tier, bool is_for_one_closure);
/* Where the file starts in `function`. A guess, since both name and file may hold spaces. */
size_t v8_name_file_start(const struct v8_name *name);
/* The length of a name without the ":LINE:COLUMN" at its end. */
size_t v8_length_before_position(const char *text);

#endif
