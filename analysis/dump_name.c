#include "analysis/dump_name.h"

#include "base/text.h"

#define DIGITS "0123456789"
#define MOST_DIGITS 10u

bool dump_name_parse(const char *path, struct dump_name *name)
{
    const char *base = path + strlen(path);
    while (base > path && base[-1] != '/' && base[-1] != '\\')
        base--;
    if (!text_starts_with(base, "jit-"))
        return false;
    const char *number = base + strlen("jit-");
    size_t digits = strspn(number, DIGITS);
    const char *rest = number + digits;
    if (*rest == '-' && strspn(rest + 1, DIGITS))
        rest += 1 + strspn(rest + 1, DIGITS);
    if (!digits || digits > MOST_DIGITS || !text_starts_with(rest, ".dump"))
        return false;
    rest += strlen(".dump");
    *name = (struct dump_name){base, (size_t)(rest - base), (uint32_t)strtoull(number, NULL, 10)};
    return !*rest || strcmp(rest, ".gz") == 0 || strcmp(rest, " (deleted)") == 0;
}
