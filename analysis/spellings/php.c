/* "JIT$hot", or "TRACE-3$hot$5" for a trace that begins at line 5 of that function. */
#include "analysis/spellings/spelling.h"
#include "base/memory.h"
#include "base/text.h"

static bool read_name(const char *logged, struct entry_line entry, struct reading *reading)
{
    (void)entry;
    const char *name = strchr(logged, '$');
    if (!name)
        return false;
    const char *end = text_starts_with(logged, "JIT$")     ? strchr(name, 0)
                      : text_starts_with(logged, "TRACE-") ? strrchr(name, '$')
                                                           : name;
    if (end == name)
        return false;
    *reading = (struct reading){.name = string_format("%.*s", (int)(end - name - 1), name + 1),
                                .tier = TIER_OPTIMISED};
    return true;
}

static const struct category_rule stubs[] = {{"JIT$$", CATEGORY_RUNTIME}, {0}};

static const struct category_rule files[] = {{"opcache.", CATEGORY_RUNTIME}, {0}};

static const struct category_rule symbols[] = {
    {"execute_ex", CATEGORY_INTERPRETER},
    {"zend_gc_collect_cycles", CATEGORY_COLLECTOR},
    {"compile_file", CATEGORY_COMPILER},
    {0},
};

const struct spelling php_spelling = {
    .read = read_name, .stubs = stubs, .files = files, .symbols = symbols};
