#include "jitdump/v8_owners.h"

#include "base/number.h"
#include "base/search.h"

/* A position with more candidates than this has no owner, which keeps the work linear. */
#define MOST_CANDIDATES 256u
/* An inlined function shows about half of its positions; one that coincides shows few. */
#define CLAIMS_PER_MATCH 4u
#define ENOUGH_SOLE_MATCHES 2u

enum match_kind {
    ANY_MATCH,
    SOLE_MATCH
};

struct candidates {
    const struct v8_function *items[MOST_CANDIDATES];
    size_t count;
    bool overflowed;
};

/* All zeros is no vote yet. */
struct verdict {
    const struct v8_function *owner;
    bool is_disputed;
};

static void vote(struct verdict *verdict, const struct v8_function *function)
{
    verdict->is_disputed |= verdict->owner && verdict->owner->file != function->file;
    if (!verdict->owner || function->start > verdict->owner->start)
        verdict->owner = function;
}

static bool may_be_in_code(const struct v8_owners *owners, const struct v8_function *function)
{
    /* Maglev counts every position in the outer function's file. */
    return function == owners->outer ||
           (function->is_inlinable && function->first_run < owners->load->offset &&
            (owners->tier != V8_MAGLEV || function->file == owners->outer->file));
}

static void find_between(const struct v8_owners *owners, const v8_places *places, uint64_t first,
                         uint64_t last, struct candidates *found)
{
    size_t start = COUNT_PASSING(places->count, i, places->items[i].key < first);
    found->count = 0;
    found->overflowed = start + MOST_CANDIDATES < places->count &&
                        places->items[start + MOST_CANDIDATES].key <= last;
    for (size_t i = start; !found->overflowed && i < places->count && places->items[i].key <= last;
         i++) {
        const struct v8_function *function = &owners->functions->list.items[places->items[i].value];
        if (may_be_in_code(owners, function))
            found->items[found->count++] = function;
    }
}

static void weigh(struct v8_owners *owners)
{
    owners->is_weighed = true;
    struct number_map seen = {0};
    ARRAY_FOR_EACH(entry, owners->entries) {
        uint64_t position = debug_entry_position(entry);
        if ((*number_map_at(&seen, position, 0))++)
            continue;
        struct candidates found;
        find_between(owners, &owners->functions->claims, position, position, &found);
        for (size_t i = 0; i < found.count; i++)
            ++*number_map_at(&owners->support, (uintptr_t)found.items[i], ANY_MATCH);
        if (found.count == 1)
            ++*number_map_at(&owners->support, (uintptr_t)found.items[0], SOLE_MATCH);
    }
    number_map_free(&seen);
}

static uint64_t matches(const struct v8_owners *owners, const struct v8_function *function,
                        enum match_kind kind)
{
    const uint64_t *count = number_map_find(&owners->support, (uintptr_t)function, kind);
    return count ? *count : 0;
}

static bool seems_inlined(const struct v8_owners *owners, const struct v8_function *function)
{
    return function == owners->outer ||
           matches(owners, function, SOLE_MATCH) >= ENOUGH_SOLE_MATCHES ||
           (function->evidence != V8_START_ONLY &&
            matches(owners, function, ANY_MATCH) * CLAIMS_PER_MATCH >= function->claim_count);
}

/* The functions of which only the start is known may hold any position shortly after it. */
static void find_by_start(const struct v8_owners *owners, uint64_t position,
                          struct candidates *found)
{
    find_between(owners, &owners->functions->bare_starts,
                 saturating_subtract(position, v8_position(V8_LONGEST_GAP, 0)), position, found);
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++)
        if (position < found->items[i]->next_start)
            found->items[kept++] = found->items[i];
    found->count = kept;
}

/* Whether it starts before `line`, and claims nothing on that line or the one before. */
static bool pauses_at(const struct v8_owners *owners, const struct v8_function *function,
                      uint32_t line)
{
    if (v8_line_of(function->start) >= line)
        return false;
    struct candidates found;
    find_between(owners, &owners->functions->claims, v8_position(line - 1, 0),
                 v8_position(line, UINT32_MAX), &found);
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i] == function)
            return false;
    return !found.overflowed;
}

/* Whether its claim only reflects that it inlined a rival, which starts after it has ended. */
static bool gives_way(const struct v8_owners *owners, const struct v8_function *function,
                      uint64_t position, const struct candidates *rivals)
{
    if (function->evidence != V8_LIKELY_POSITIONS || function->own_end <= function->start)
        return false;
    for (size_t i = 0; i < rivals->count; i++)
        if (v8_line_of(rivals->items[i]->start) > v8_line_of(function->own_end) &&
            seems_inlined(owners, rivals->items[i]))
            return true;
    struct candidates near;
    find_by_start(owners, position, &near);
    for (size_t i = 0; i < near.count; i++)
        if (near.items[i]->is_hot)
            return pauses_at(owners, function, v8_line_of(near.items[i]->start));
    return false;
}

/* Node has hundreds of functions that ran only as it started, so they count last. */
static void vote_by_start(const struct v8_owners *owners, uint64_t position, bool has_owner,
                          struct verdict *verdict)
{
    struct candidates found;
    find_by_start(owners, position, &found);
    verdict->is_disputed |= found.overflowed;
    for (size_t i = 0; i < found.count; i++)
        has_owner |= found.items[i]->is_hot;
    for (size_t i = 0; i < found.count; i++)
        if (!has_owner || found.items[i]->is_hot || !v8_function_is_internal(found.items[i]))
            vote(verdict, found.items[i]);
}

/* Whether the program had run no function of another file, which Maglev could have inlined. */
static bool is_alone(const struct v8_owners *owners)
{
    const struct v8_function *const *first = owners->functions->first_of_file;
    return first[0] && first[0]->first_run && first[0]->file == owners->outer->file &&
           (!first[1] || first[1]->first_run > owners->load->offset);
}

static const struct v8_function *find_owner(struct v8_owners *owners, uint64_t position)
{
    struct candidates found;
    find_between(owners, &owners->functions->claims, position, position, &found);
    if (found.overflowed)
        return NULL;
    if (found.count == 1 && found.items[0] == owners->outer &&
        owners->outer->evidence == V8_ALL_POSITIONS)
        return owners->outer;
    if (found.count && !owners->is_weighed)
        weigh(owners);
    struct verdict strong = {0};
    struct verdict weak = {0};
    bool is_firm = false;
    for (size_t i = 0; i < found.count; i++) {
        const struct v8_function *function = found.items[i];
        if (!seems_inlined(owners, function)) {
            vote(&weak, function);
        } else if (!gives_way(owners, function, position, &found)) {
            vote(&strong, function);
            is_firm |= function == owners->outer
                           ? function->evidence == V8_ALL_POSITIONS || position == function->start
                           : matches(owners, function, ANY_MATCH) > 1;
        }
    }
    struct verdict *verdict = strong.owner ? &strong : &weak;
    if (owners->tier == V8_MAGLEV && !strong.owner && !is_alone(owners))
        return NULL;
    if (!is_firm)
        vote_by_start(owners, position, strong.owner != NULL, verdict);
    return verdict->is_disputed ? NULL : verdict->owner;
}

const struct v8_function *v8_owner_of(struct v8_owners *owners, uint64_t position)
{
    const struct v8_function *list = owners->functions->list.items;
    uint64_t *known = number_map_at(&owners->known, position, 0);
    if (!*known) {
        const struct v8_function *owner = position ? find_owner(owners, position) : NULL;
        *known = owner ? (uint64_t)(owner - list) + 1 : UINT64_MAX;
    }
    return *known == UINT64_MAX ? NULL : &list[*known - 1];
}

void v8_owners_free(struct v8_owners *owners)
{
    number_map_free(&owners->support);
    number_map_free(&owners->known);
}
