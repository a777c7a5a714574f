/* "JSC-FTL: hot#EpwAuS", where the end is a hash of the function's source. */
#include "analysis/spellings/spelling.h"
#include "base/memory.h"
#include "base/text.h"

static const struct {
    const char *prefix;
    enum tier tier;
} tiers[] = {
    {"JSC-Baseline: ", TIER_BASELINE}, {"JSC-DFG: ", TIER_MIDDLE},
    {"JSC-FTL: ", TIER_OPTIMISED},     {"JSC-WasmBBQ: ", TIER_BASELINE},
    {"JSC-WasmOMG: ", TIER_OPTIMISED},
};

static bool read_name(const char *logged, struct entry_line entry, struct reading *reading)
{
    (void)entry;
    if (!text_starts_with(logged, "JSC-"))
        return false;
    *reading = (struct reading){.category = CATEGORY_RUNTIME};
    const char *hash = strrchr(logged, '#');
    for (size_t i = 0; hash && i < LENGTH_OF(tiers); i++) {
        if (!text_starts_with(logged, tiers[i].prefix))
            continue;
        const char *name = logged + strlen(tiers[i].prefix);
        name += *name == '.'; /* after the name of a module that has none */
        char *variant = string_format("%.*s", (int)strcspn(hash, ": "), hash);
        *reading =
            (struct reading){.name = name == hash ? string_format(ANONYMOUS_NAME "%s", variant)
                                                  : string_format("%.*s", (int)(hash - name), name),
                             .variant = variant,
                             .tier = tiers[i].tier};
    }
    return true;
}

/* Bun has no symbols, so what its main thread collects or compiles is not told apart. */
static const struct category_rule threads[] = {
    {"JITWorker", CATEGORY_COMPILER},     {"JIT Worklist", CATEGORY_COMPILER},
    {"Wasm Worklist", CATEGORY_COMPILER}, {"HeapHelper", CATEGORY_COLLECTOR},
    {"Heap Helper", CATEGORY_COLLECTOR},  {0},
};

const struct spelling jsc_spelling = {.read = read_name, .threads = threads};
