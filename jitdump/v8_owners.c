#include "jitdump/v8_owners.h"

#include "base/number.h"
#include "base/number_map.h"
#include "base/search.h"

/* An inlined function shows about half of its positions; one that coincides shows few. */
#define CLAIMS_PER_MATCH 4u
#define ENOUGH_SOLE_MATCHES 2u
/* More functions than this that all seem to be inlined are not compared in pairs. */
#define MOST_RIVALS 8u

enum match_kind {
    ANY_MATCH,
    SOLE_MATCH,
};

struct search {
    struct v8_code *code;
    size_t load_number;
    bool is_alone;
    struct v8_landmarks outer_landmarks; /* if it has no baseline code */
    bool is_weighed;
    struct number_map support; /* how many of the code's positions each function claims */
    struct number_map known;   /* by position and file: the first entry with them, plus one */
};

/* A position, and its file if the record tells that. */
struct place {
    uint64_t position;
    const char *file;
};

struct candidates {
    size_t count;
    bool overflowed;
    const struct v8_function *items[V8_MOST_CLAIMS];
};

/* All zeros is no vote yet. */
struct verdict {
    const struct v8_function *owner;
    bool is_disputed;  /* even the file is not known */
    bool is_file_only; /* the function is not known */
};

/* In one file, baseline code decides. Otherwise the later start is the inner function. */
static void vote(struct verdict *verdict, const struct v8_function *function)
{
    const struct v8_function *owner = verdict->owner;
    bool is_exact = function->evidence == V8_ALL_POSITIONS;
    bool was_exact = owner && owner->evidence == V8_ALL_POSITIONS;
    verdict->is_disputed |= owner && owner->file != function->file;
    verdict->is_file_only |= is_exact && was_exact;
    if (!owner || (is_exact == was_exact ? function->start > owner->start : is_exact))
        verdict->owner = function;
}

static bool may_own(const struct search *search, const struct v8_function *function,
                    const char *file)
{
    const struct v8_code *code = search->code;
    /* Maglev counts every position in the outer function's file. */
    return (!file || function->file == file) &&
           (function == code->outer ||
            (function->is_inlinable && function->first_run <= search->load_number &&
             (code->tier != V8_MAGLEV || function->file == code->outer->file)));
}

static void find_claimants(const struct search *search, struct place place,
                           struct candidates *found)
{
    const struct v8_functions *functions = search->code->functions;
    uint32_t numbers[V8_MOST_CLAIMS];
    uint32_t count = v8_claims_find(&functions->claims, place.position, numbers);
    found->count = 0;
    found->overflowed = count == NO_INDEX;
    for (uint32_t i = 0; !found->overflowed && i < count; i++)
        if (may_own(search, &functions->list.items[numbers[i]], place.file))
            found->items[found->count++] = &functions->list.items[numbers[i]];
    /* Where a function starts, the one around it makes the closure. */
    for (size_t i = 0; found->count > 1 && i < found->count; i++) {
        const struct v8_function *inner = found->items[i];
        if (inner->start != place.position || inner == search->code->outer)
            continue;
        for (size_t j = 0; j < found->count && found->items[i] == inner; j++)
            if (j != i && found->items[j]->file == inner->file &&
                found->items[j]->evidence == V8_ALL_POSITIONS)
                found->items[i] = found->items[--found->count];
    }
}

/* The functions without baseline code may hold any position shortly after their start. */
static void find_by_start(const struct search *search, struct place place, struct candidates *found)
{
    const struct v8_functions *functions = search->code->functions;
    const v8_places *starts = &functions->bare_starts;
    uint64_t lowest = saturating_subtract(place.position, v8_position(V8_MOST_INLINED_LINES, 0));
    size_t end = COUNT_PASSING(starts->count, i, starts->items[i].key <= place.position);
    found->count = 0;
    found->overflowed = false;
    for (size_t i = end; i-- && starts->items[i].key >= lowest && !found->overflowed;) {
        const struct v8_function *function = &functions->list.items[starts->items[i].value];
        if (place.position < function->reach && may_own(search, function, place.file))
            found->items[found->count++] = function;
        found->overflowed = found->count == V8_MOST_CLAIMS || end - i > 16 * V8_MOST_CLAIMS;
    }
}

static struct place place_of(const struct v8_code *code, size_t entry, const char *file)
{
    return (struct place){debug_entry_position(&code->entries->items[entry]), file};
}

static void weigh(struct search *search)
{
    search->is_weighed = true;
    struct number_map seen = {0};
    for (size_t entry = 0; entry < search->code->entries->count; entry++) {
        struct place place = place_of(search->code, entry, NULL);
        if ((*number_map_at(&seen, place.position, 0))++)
            continue;
        struct candidates found;
        find_claimants(search, place, &found);
        for (size_t i = 0; i < found.count; i++)
            ++*number_map_at(&search->support, (uintptr_t)found.items[i], ANY_MATCH);
        if (found.count == 1)
            ++*number_map_at(&search->support, (uintptr_t)found.items[0], SOLE_MATCH);
        for (size_t i = 0; found.count <= MOST_RIVALS && i < found.count; i++)
            for (size_t j = 0; j < found.count; j++)
                if (i != j && found.items[i]->evidence == V8_LIKELY_POSITIONS)
                    ++*number_map_at(&search->support, (uintptr_t)found.items[i],
                                     (uintptr_t)found.items[j]);
    }
    number_map_free(&seen);
}

/* `kind` is a match_kind, or another function, for the positions that the two share. */
static uint64_t matches(struct search *search, const struct v8_function *function, uintptr_t kind)
{
    if (!search->is_weighed)
        weigh(search);
    const uint64_t *count = number_map_find(&search->support, (uintptr_t)function, kind);
    return count ? *count : 0;
}

static bool seems_inlined(struct search *search, const struct v8_function *function)
{
    return function == search->code->outer ||
           matches(search, function, SOLE_MATCH) >= ENOUGH_SOLE_MATCHES ||
           (function->evidence != V8_START_ONLY &&
            matches(search, function, ANY_MATCH) * CLAIMS_PER_MATCH >= function->claim_count);
}

static bool is_busy(const struct v8_function *function)
{
    return function->is_hot && !v8_function_is_internal(function);
}

/* Whether the claim of `function` only reflects that it inlined `rival`, from another file. */
static bool gives_way(struct search *search, const struct v8_function *function,
                      const struct v8_function *rival)
{
    if (function->evidence != V8_LIKELY_POSITIONS || rival == search->code->outer ||
        rival->file == function->file || !seems_inlined(search, rival))
        return false;
    uint64_t rival_matches = matches(search, rival, ANY_MATCH);
    if (rival_matches < 2 && !is_busy(rival))
        return false;
    if (function == search->code->outer)
        return true;
    /* It has every position of the rival that comes after its own start; a twin would not. */
    uint64_t shared = matches(search, function, (uintptr_t)rival);
    return shared == rival_matches &&
           (rival->evidence == V8_ALL_POSITIONS || matches(search, function, ANY_MATCH) > shared);
}

static bool gives_way_to_any(struct search *search, const struct v8_function *function,
                             const struct candidates *rivals)
{
    for (size_t i = 0; rivals->count <= MOST_RIVALS && i < rivals->count; i++)
        if (gives_way(search, function, rivals->items[i]))
            return true;
    return false;
}

static const struct v8_landmarks *landmarks(const struct search *search,
                                            const struct v8_function *function)
{
    return function == search->code->outer
               ? &search->outer_landmarks
               : &search->code->functions->landmarks.items[function->landmarks];
}

/* Whether a position after the start of `inner` may belong to a function that encloses it. */
static bool may_be_around(struct search *search, const struct v8_function *around,
                          const struct v8_function *inner, uint64_t position)
{
    if (!around || around->file != inner->file || around->start >= inner->start ||
        around->evidence == V8_ALL_POSITIONS || inner->evidence == V8_LIKELY_POSITIONS)
        return false;
    return v8_landmarks_resume(landmarks(search, around), inner->start, position) ||
           (!inner->is_hot && !v8_landmarks_end_before(landmarks(search, around), inner->start));
}

/* Whether a function of which only the start is known is likelier than one with a doubtful claim.
 */
static bool displaces(struct search *search, const struct v8_function *function,
                      const struct v8_function *claimant, uint64_t position)
{
    if (!is_busy(function))
        return false;
    if (claimant != search->code->outer && v8_function_is_internal(claimant))
        return true;
    return claimant->evidence == V8_LIKELY_POSITIONS &&
           v8_landmarks_end_before(landmarks(search, claimant),
                                   claimant->file == function->file ? function->start : position);
}

/* A function whose own code lacks the position counts only if this code has others that it has. */
static void keep_those_seen(struct search *search, const struct v8_function *claimant,
                            uint64_t position, struct candidates *found)
{
    size_t kept = 0;
    for (size_t i = 0; i < found->count; i++) {
        const struct v8_function *function = found->items[i];
        if (function->evidence == V8_START_ONLY ||
            ((!claimant || claimant->file == function->file) &&
             !v8_landmarks_end_before(landmarks(search, function), position) &&
             (function == search->code->outer || matches(search, function, ANY_MATCH))))
            found->items[kept++] = function;
    }
    found->count = kept;
}

/* Node has hundreds of functions that ran only as it started, so they count last. */
static void vote_by_start(struct search *search, struct place place, bool has_strong_claim,
                          struct verdict *verdict)
{
    const struct v8_function *outer = search->code->outer;
    bool has_owner = has_strong_claim;
    const struct v8_function *claimant = has_owner ? verdict->owner : NULL;
    struct candidates found;
    find_by_start(search, place, &found);
    verdict->is_disputed |= found.overflowed;
    keep_those_seen(search, claimant, place.position, &found);
    for (size_t i = 0; i < found.count; i++) {
        const struct v8_function *function = found.items[i];
        has_owner |= function->is_hot;
        if (function->evidence == V8_START_ONLY && verdict->owner &&
            displaces(search, function, verdict->owner, place.position)) {
            verdict->owner = claimant = NULL;
            verdict->is_disputed &= has_strong_claim || found.overflowed;
        }
    }
    for (size_t i = 0; i < found.count; i++) {
        const struct v8_function *function = found.items[i];
        bool is_idle = !function->is_hot && v8_function_is_internal(function);
        if ((is_idle && has_owner) || may_be_around(search, claimant, function, place.position))
            continue;
        vote(verdict, function);
        if (verdict->owner == function)
            verdict->is_file_only |=
                is_idle || may_be_around(search, outer, function, place.position);
    }
}

static struct v8_owner weigh_evidence(struct search *search, struct place place,
                                      const struct candidates *found)
{
    const struct v8_code *code = search->code;
    struct verdict strong = {0};
    struct verdict weak = {0};
    bool is_firm = false;
    for (size_t i = 0; i < found->count; i++) {
        const struct v8_function *function = found->items[i];
        if (!seems_inlined(search, function)) {
            vote(&weak, function);
        } else if (!gives_way_to_any(search, function, found)) {
            vote(&strong, function);
            is_firm |= function == code->outer ? function->evidence == V8_ALL_POSITIONS ||
                                                     place.position == function->start
                                               : matches(search, function, ANY_MATCH) > 1;
        }
    }
    bool may_be_stray = code->tier == V8_MAGLEV && !search->is_alone;
    if (may_be_stray && !strong.owner)
        return (struct v8_owner){0};
    /* In one file, an exact claim needs no other support. */
    if (strong.owner && weak.owner && !weak.is_disputed && weak.owner->file == strong.owner->file &&
        !may_be_stray)
        vote(&strong, weak.owner);
    struct verdict *verdict = strong.owner ? &strong : &weak;
    const struct v8_function *claimant = verdict->owner;
    if (!is_firm)
        vote_by_start(search, place, strong.owner != NULL, verdict);
    else if (claimant->evidence == V8_LIKELY_POSITIONS && place.position > claimant->reach)
        vote_by_start(search, (struct place){place.position, claimant->file}, true, verdict);
    if (verdict->is_disputed || !verdict->owner)
        return (struct v8_owner){.file = place.file};
    const struct v8_function *owner = verdict->owner;
    /* One position in common with a part of Node that seldom ran is likely to be chance. */
    bool is_chance = !place.file && !is_firm && !owner->is_hot && v8_function_is_internal(owner);
    bool is_known =
        owner == code->outer || !(verdict->is_file_only || is_chance || (may_be_stray && !is_firm));
    return (struct v8_owner){owner->file, is_known ? owner : NULL};
}

static struct v8_owner find_owner(struct search *search, size_t entry)
{
    const struct v8_code *code = search->code;
    struct place place = place_of(code, entry, code->owners[entry].file);
    if (!place.position)
        return (struct v8_owner){0};
    if (!entry && place.position == code->outer->start)
        return (struct v8_owner){code->outer->file, code->outer};
    struct candidates found;
    find_claimants(search, place, &found);
    if (found.overflowed)
        return (struct v8_owner){.file = place.file};
    const struct v8_function *only = found.count == 1 ? found.items[0] : NULL;
    if (only && only->evidence == V8_ALL_POSITIONS &&
        (only == code->outer || place.file ||
         (only->file == code->outer->file && (code->tier == V8_TURBOFAN || search->is_alone))))
        return (struct v8_owner){only->file, only};
    uint64_t *known = number_map_at(&search->known, place.position, (uintptr_t)place.file);
    if (*known)
        return code->owners[*known - 1];
    *known = entry + 1;
    return weigh_evidence(search, place, &found);
}

static bool claims(const struct search *search, const struct v8_function *function, size_t entry)
{
    struct candidates found;
    find_claimants(search, place_of(search->code, entry, function->file), &found);
    for (size_t i = 0; i < found.count; i++)
        if (found.items[i] == function)
            return true;
    return false;
}

/* A position that several files have belongs to the function on both sides of it, if that has it.
 */
static void settle_by_neighbours(const struct search *search)
{
    struct v8_owner *owners = search->code->owners;
    size_t count = search->code->entries->count;
    for (size_t first = 1, end; first < count; first = end + 1) {
        for (end = first; end < count && !owners[end].file;)
            end++;
        const struct v8_function *function = owners[first - 1].function;
        if (end == count || !function || function == search->code->outer ||
            owners[end].function != function)
            continue;
        bool has_all = true;
        for (size_t i = first; has_all && i < end; i++)
            has_all = claims(search, function, i);
        for (size_t i = first; has_all && i < end; i++)
            owners[i] = owners[end];
    }
}

/* Or to the function on one side, if only that side is on the same line. */
static void settle_by_line(const struct search *search)
{
    const struct v8_code *code = search->code;
    for (size_t i = 1; i + 1 < code->entries->count; i++) {
        const struct debug_entry *entry = &code->entries->items[i];
        if (code->owners[i].file ||
            (entry[-1].line == entry->line) == (entry[1].line == entry->line))
            continue;
        size_t side = entry[-1].line == entry->line ? i - 1 : i + 1;
        if (v8_code_inlined_at(code, side) && claims(search, code->owners[side].function, i))
            code->owners[i] = code->owners[side];
    }
}

/* A function's start is also where its closure is made, so it counts only if the body follows. */
static void doubt_lone_starts(struct v8_code *code)
{
    for (size_t i = code->entries->count; i--;) {
        const struct v8_function *function = code->owners[i].function;
        if (function && function != code->outer &&
            function->start == debug_entry_position(&code->entries->items[i]) &&
            (i + 1 == code->entries->count || code->owners[i + 1].function != function))
            code->owners[i].function = NULL;
    }
}

void v8_find_owners(struct v8_code *code)
{
    struct search search = {.code = code,
                            .load_number = (size_t)(code->load - code->dump->loads.items)};
    search.is_alone = v8_file_was_alone(code->functions, code->outer->file, search.load_number);
    if (code->outer->evidence != V8_ALL_POSITIONS)
        search.outer_landmarks = v8_landmarks_find(code->entries, code->outer->start, code->tier);
    v8_claims_prefetch(&code->functions->claims, code->entries);
    for (size_t i = 0; i < code->entries->count; i++)
        code->owners[i] = find_owner(&search, i);
    if (code->tier == V8_TURBOFAN) {
        settle_by_neighbours(&search);
        settle_by_line(&search);
    }
    doubt_lone_starts(code);
    number_map_free(&search.support);
    number_map_free(&search.known);
}
