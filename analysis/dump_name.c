#include "analysis/dump_name.h"

#include "base/text.h"

#define DIGITS "0123456789"
#define LETTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
#define MOST_DIGITS 10u
#define RANDOM_LETTERS 6u

/* What follows "jit-TID" in the name of Bun's dump: "-PID-", and the six letters of mkstemp(). */
static bool parse_temporary(const char *base, const char *rest, struct dump_name *name)
{
    size_t digits = *rest == '-' ? strspn(rest + 1, DIGITS) : 0;
    if (!digits || digits > MOST_DIGITS || rest[1 + digits] != '-')
        return false;
    const char *end = rest + 1 + digits + 1;
    if (strspn(end, DIGITS LETTERS) != RANDOM_LETTERS)
        return false;
    end += RANDOM_LETTERS;
    *name = (struct dump_name){base, (size_t)(end - base), (uint32_t)strtoull(rest + 1, NULL, 10)};
    return true;
}

static bool parse_usual(const char *base, const char *rest, struct dump_name *name)
{
    if (*rest == '-' && strspn(rest + 1, DIGITS))
        rest += 1 + strspn(rest + 1, DIGITS);
    if (!text_starts_with(rest, ".dump"))
        return false;
    *name = (struct dump_name){base, (size_t)(rest - base) + strlen(".dump"),
                               (uint32_t)strtoull(base + strlen("jit-"), NULL, 10)};
    return true;
}

bool dump_name_parse(const char *path, struct dump_name *name)
{
    const char *base = path + strlen(path);
    while (base > path && base[-1] != '/' && base[-1] != '\\')
        base--;
    if (!text_starts_with(base, "jit-"))
        return false;
    const char *number = base + strlen("jit-");
    size_t digits = strspn(number, DIGITS);
    if (!digits || digits > MOST_DIGITS ||
        !(parse_usual(base, number + digits, name) || parse_temporary(base, number + digits, name)))
        return false;
    const char *rest = base + name->length;
    return !*rest || strcmp(rest, ".gz") == 0 || strcmp(rest, " (deleted)") == 0;
}
