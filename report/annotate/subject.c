#include "report/annotate/subject.h"

#include <inttypes.h>

#include "base/files/file.h"
#include "base/text.h"
#include "report/definitions.h"

enum fit {
    FIT_NONE,
    FIT_ANY_CASE,
    FIT_PART,
    FIT_LAST_PART, /* "run" of "app.Main.run(int)" */
    FIT_WHOLE,
};

enum detail {
    DETAIL_FILE,
    DETAIL_LINE,
    DETAIL_COLUMN,
    DETAIL_COUNT,
};

static const char *module_path(const struct profile *profile, const struct definition *definition)
{
    return profile_text(profile, profile->modules.items[definition->module].path);
}

/* FILE:LINE:COLUMN as far as asked and known, or else the module. Free the result. */
static char *whereabouts(const struct profile *profile, const struct definition *definition,
                         enum detail detail)
{
    const struct place *place = &profile->places.items[definition_place(definition)];
    const char *file = profile_text(profile, place->file);
    if (detail == DETAIL_COLUMN && place->column)
        return string_format("%s:%" PRIu32 ":%" PRIu32, file, place->line, place->column);
    if (detail != DETAIL_FILE && place->line)
        return string_format("%s:%" PRIu32, file, place->line);
    return string_copy(*file ? file : module_path(profile, definition));
}

static bool ends_path(const char *path, const char *end)
{
    size_t before = strlen(path) - strlen(end);
    return text_ends_with(path, end) && (!before || path[before - 1] == '/');
}

static bool is_at(const struct profile *profile, const struct definition *definition,
                  const char *words, enum detail least)
{
    bool fits = least == DETAIL_FILE && ends_path(module_path(profile, definition), words);
    for (enum detail detail = least; !fits && detail < DETAIL_COUNT; detail++) {
        char *where = whereabouts(profile, definition, detail);
        fits = ends_path(where, words);
        free(where);
    }
    return fits;
}

static bool is_last_part(const char *name, const char *words)
{
    for (const char *at = name; (at = strstr(at, words)); at++)
        if ((at == name || strchr(".: ", at[-1])) && strchr("(<", at[strlen(words)]))
            return true;
    return false;
}

static enum fit fit_of(const struct profile *profile, uint32_t function, const char *words)
{
    const struct definition *definition = function_definition(profile, function);
    const char *name = readable_name(profile, function), *logged = function_name(profile, function);
    if (text_starts_with(words, name)) {
        const char *rest = words + strlen(name);
        if (!*rest ||
            (*rest == ' ' && is_at(profile, definition, rest + strspn(rest, " "), DETAIL_FILE)))
            return FIT_WHOLE;
    }
    if (strcmp(logged, words) == 0 ||
        strcmp(profile_text(profile, profile->functions.items[function].symbol), words) == 0 ||
        (strchr(words, ':') && is_at(profile, definition, words, DETAIL_LINE)))
        return FIT_WHOLE;
    return is_last_part(name, words)   ? FIT_LAST_PART
           : strstr(name, words)       ? FIT_PART
           : strcasestr(logged, words) ? FIT_ANY_CASE
                                       : FIT_NONE;
}

/* By definition. */
static struct cost *sum_totals(const struct profile *profile)
{
    struct cost *totals = memory_zeroed(profile->definitions.count + 1, sizeof *totals);
    const struct stack **counted = memory_zeroed(profile->definitions.count + 1, sizeof(void *));
    ARRAY_FOR_EACH(stack, &profile->stacks)
        for (uint32_t node = stack->leaf; profile->nodes.items[node].parent != NO_INDEX;
             node = profile->nodes.items[node].parent) {
            uint32_t definition =
                profile->functions.items[node_location(profile, node)->function].definition;
            if (counted[definition] != stack)
                cost_add(&totals[definition], stack->cost);
            counted[definition] = stack;
        }
    free(counted);
    return totals;
}

static int costliest_first(const void *left, const void *right)
{
    const struct candidate *a = left, *b = right;
    int order = COMPARE(b->total.period, a->total.period);
    return order ? order : COMPARE(a->definition, b->definition);
}

struct candidates find_candidates(const struct profile *profile, const char *words)
{
    struct cost *totals = sum_totals(profile);
    enum fit *fits = memory_zeroed(profile->definitions.count + 1, sizeof *fits), best = FIT_NONE;
    for (uint32_t function = 0; function < profile->functions.count; function++) {
        uint32_t definition = profile->functions.items[function].definition;
        enum fit fit = totals[definition].samples ? fit_of(profile, function, words) : FIT_NONE;
        fits[definition] = fit > fits[definition] ? fit : fits[definition];
        best = fit > best ? fit : best;
    }
    struct candidates candidates = {0};
    for (uint32_t definition = 0; definition < profile->definitions.count; definition++)
        if (best != FIT_NONE && fits[definition] == best)
            *ARRAY_PUSH(&candidates.list) = (struct candidate){definition, totals[definition]};
    ARRAY_SORT(&candidates.list, costliest_first);
    free(fits);
    free(totals);
    return candidates;
}

static bool are_alike(const struct profile *profile, uint32_t one, uint32_t other)
{
    const struct definition *a = &profile->definitions.items[one];
    const struct definition *b = &profile->definitions.items[other];
    return function_name(profile, a->function) == function_name(profile, b->function) &&
           module_path(profile, a) == module_path(profile, b) && a->place == b->place;
}

bool are_several_functions(const struct profile *profile, const struct candidates *candidates)
{
    ARRAY_FOR_EACH(candidate, &candidates->list)
        if (!are_alike(profile, candidate->definition, candidates->list.items->definition))
            return true;
    return false;
}

static bool fits_another(const struct profile *profile, const struct candidates *candidates,
                         uint32_t definition, const char *words)
{
    ARRAY_FOR_EACH(other, &candidates->list)
        if (!are_alike(profile, other->definition, definition) &&
            fit_of(profile, profile->definitions.items[other->definition].function, words) ==
                FIT_WHOLE)
            return true;
    return false;
}

char *spell_candidate(const struct profile *profile, const struct candidates *candidates,
                      uint32_t definition)
{
    const struct definition *own = &profile->definitions.items[definition];
    for (int is_whole_path = 0; is_whole_path < 2; is_whole_path++)
        for (enum detail detail = DETAIL_LINE; detail < DETAIL_COUNT; detail++) {
            char *where = whereabouts(profile, own, detail);
            char *words = string_format("%s %s", profile_text(profile, own->name),
                                        is_whole_path ? where : path_base(where));
            free(where);
            if (!fits_another(profile, candidates, definition, words))
                return words;
            free(words);
        }
    return string_copy(function_name(profile, own->function));
}
