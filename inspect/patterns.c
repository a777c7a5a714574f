#include "inspect/patterns.h"

bool patterns_add(struct patterns *patterns, const char *text, struct error *error)
{
    regex_t *compiled = memory_zeroed(1, sizeof *compiled);
    int code = regcomp(compiled, text, REG_EXTENDED);
    if (!code) {
        *ARRAY_PUSH(&patterns->list) = (struct pattern){text, compiled};
        return true;
    }
    char cause[128];
    regerror(code, compiled, cause, sizeof cause);
    free(compiled);
    return FAIL(error, NULL, NO_OFFSET, "'%.200s' is not an extended regular expression: %s", text,
                cause);
}

void patterns_free(struct patterns *patterns)
{
    ARRAY_FOR_EACH(pattern, &patterns->list) {
        regfree(pattern->compiled);
        free(pattern->compiled);
    }
    free(patterns->list.items);
    *patterns = (struct patterns){0};
}

bool patterns_match(const struct patterns *patterns, const char *name)
{
    ARRAY_FOR_EACH(pattern, &patterns->list)
        if (regexec(pattern->compiled, name, 0, NULL, 0) == 0)
            return true;
    return false;
}

static void strip_in_place(const regex_t *pattern, char *name)
{
    char *kept_end = name;
    const char *rest = name;
    regmatch_t match;
    while (*rest && regexec(pattern, rest, 1, &match, rest == name ? 0 : REG_NOTBOL) == 0 &&
           rest[match.rm_so]) {
        bool empty = match.rm_so == match.rm_eo;
        size_t kept = (size_t)match.rm_so + empty;
        memmove(kept_end, rest, kept);
        kept_end += kept;
        rest += match.rm_eo + empty;
    }
    memmove(kept_end, rest, strlen(rest) + 1);
}

const char *patterns_strip(const struct patterns *patterns, const char *name,
                           struct buffer *scratch)
{
    if (!patterns->list.count)
        return name;
    scratch->count = 0;
    buffer_string(scratch, name);
    ARRAY_FOR_EACH(pattern, &patterns->list)
        strip_in_place(pattern->compiled, (char *)scratch->items);
    return (const char *)scratch->items;
}
