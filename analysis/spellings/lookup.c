#include "analysis/spellings/lookup.h"

#include "analysis/runtimes.h"
#include "base/files/file.h"
#include "base/memory.h"
#include "base/text.h"

static const struct spelling *if_present(uint32_t present, size_t row)
{
    return present >> row & 1 ? runtimes[row].spelling : NULL;
}

/* Not if another runtime, whose functions we cannot tell from stubs, may have logged it. */
static bool is_unmarked_stub(uint32_t present)
{
    bool is_stub = false;
    for (size_t i = 0; i < runtime_count; i++) {
        if (present >> i & 1 && !runtimes[i].spelling)
            return false;
        is_stub |= if_present(present, i) && runtimes[i].spelling->has_unmarked_stubs;
    }
    return is_stub;
}

/* Each spelling is tried, since a program that embeds a runtime may have any name. */
struct reading spelling_read_generated(uint32_t present, const char *logged,
                                       struct entry_line entry)
{
    struct reading reading = {0};
    for (size_t i = 0; i < runtime_count; i++) {
        const struct spelling *spelling = runtimes[i].spelling;
        if (!spelling)
            continue;
        bool has_stubs = !spelling->has_unmarked_stubs || if_present(present, i);
        if ((has_stubs && category_by_prefix(spelling->stubs, logged, &reading.category)) ||
            (spelling->read && spelling->read(logged, entry, &reading)))
            return reading;
    }
    return is_unmarked_stub(present) ? (struct reading){.category = CATEGORY_RUNTIME}
                                     : (struct reading){.tier = TIER_COMPILED};
}

struct reading spelling_read_native(uint32_t present, const char *path, const char *symbol,
                                    struct entry_line entry)
{
    struct reading reading = {0};
    enum category category = CATEGORY_NATIVE;
    const struct runtime *owner = present ? runtime_of_file_name(path_base(path)) : NULL;
    for (size_t i = 0; i < runtime_count && category == CATEGORY_NATIVE; i++) {
        const struct spelling *spelling = if_present(present, i);
        if (!spelling)
            continue;
        if (symbol && spelling->unnamed_calls.prefix &&
            text_starts_with(symbol, spelling->unnamed_calls.prefix))
            return (struct reading){.name = string_copy(spelling->unnamed_calls.name),
                                    .is_stand_in = true,
                                    .tier = TIER_INTERPRETED};
        if (!category_by_prefix(spelling->files, path_base(path), &category) &&
            owner == &runtimes[i])
            category = CATEGORY_RUNTIME;
        if (symbol && category == CATEGORY_RUNTIME)
            category_by_prefix(spelling->symbols, symbol, &category);
        if (!symbol || !spelling->needs_entry || !spelling->needs_entry(symbol) ||
            !spelling->read(symbol, entry, &reading))
            continue;
        /* A package that was compiled ahead is the program's, but the runtime's image is not. */
        reading.tier = category == CATEGORY_NATIVE ? TIER_PRECOMPILED : TIER_NONE;
        if (category == CATEGORY_NATIVE)
            return reading;
    }
    reading.category = category;
    return reading;
}

bool spelling_needs_entry(const char *name)
{
    for (size_t i = 0; i < runtime_count; i++) {
        const struct spelling *spelling = runtimes[i].spelling;
        if (spelling && spelling->needs_entry && spelling->needs_entry(name))
            return true;
    }
    return false;
}

bool spelling_reads_native(uint32_t present)
{
    for (size_t i = 0; i < runtime_count; i++)
        if (if_present(present, i) && runtimes[i].spelling->needs_entry)
            return true;
    return false;
}

enum category spelling_of_thread(uint32_t present, const char *name, const char *state)
{
    enum category category = strcmp(state, "collecting") == 0  ? CATEGORY_COLLECTOR
                             : strcmp(state, "compiling") == 0 ? CATEGORY_COMPILER
                                                               : CATEGORY_UNKNOWN;
    for (size_t i = 0; i < runtime_count && category == CATEGORY_UNKNOWN; i++)
        if (if_present(present, i))
            category_by_prefix(runtimes[i].spelling->threads, name, &category);
    return category;
}
