#include "analysis/sources/dump_match.h"

#include "analysis/sources/dump_fit.h"
#include "analysis/sources/dump_search.h"
#include "perfdata/event_names.h"

#define FIT_STEPS 8u
#define LONGEST_LIKENESS 255u

struct pairing {
    uint64_t rank; /* the lowest is the best */
    uint32_t source;
    struct candidate *candidate;
    struct dump_clock clock;
};

struct matcher {
    struct sources *sources;
    const struct scan *scan;
    struct run_dates dates;
    struct candidates found;
    struct code_memories memories;
    ARRAY(struct pairing) pairings;
    struct address_set *unmapped_samples;
    struct error *error;
};

static bool is_settled(const struct source *source)
{
    return source->state == SOURCE_USED || source->state == SOURCE_SHARED;
}

/* The most telling refusal is kept: a stale dump before an unreadable file. */
static void refuse(struct source *source, enum source_state state, char *refusal)
{
    if (state <= source->state) {
        free(refusal);
        return;
    }
    free(source->refusal);
    source->refusal = refusal;
    source->state = state;
}

/* How many directories at the ends of two paths agree. */
static uint64_t likeness(const char *recorded, const char *found)
{
    const char *a = strrchr(recorded, '/');
    const char *b = strrchr(found, '/');
    uint64_t agreeing = 0;
    while (a && b && a > recorded && b > found && *--a == *--b)
        agreeing += *a == '/';
    return min_u64(agreeing, LONGEST_LIKENESS);
}

/* With nothing else to go by, a runtime logs its first function soon after mapping the marker. */
static uint64_t distance_in_time(const struct source *source, const struct pairing *pairing)
{
    if (!source->marker_time || !clock_is_exact(&pairing->clock))
        return 0;
    uint64_t first = clock_convert(&pairing->clock, pairing->candidate->times.first);
    uint64_t distance = max_u64(first, source->marker_time) - min_u64(first, source->marker_time);
    return min_u64(distance >> 10, UINT32_MAX);
}

static bool is_recorded_file(const struct source *source, const struct candidate *candidate)
{
    return source->inode && source->inode == candidate->dump->status.st_ino;
}

static uint64_t rank_of(const struct source *source, const struct pairing *pairing,
                        struct dump_fit fit)
{
    const struct candidate *candidate = pairing->candidate;
    size_t tried = fit.inside + fit.outside;
    uint64_t rank = !source->is_given;
    rank = rank << 1 | pairing->clock.contradicted;
    rank = rank << 1 | !candidate->is_in_named_directory;
    rank = rank << 1 | !is_recorded_file(source, candidate);
    rank = rank << 4 | (tried ? fit.outside * FIT_STEPS / tried : FIT_STEPS);
    rank = rank << 8 | (LONGEST_LIKENESS - likeness(source->path, candidate->path));
    return rank << 32 | distance_in_time(source, pairing);
}

/* False only if the recording cannot be read. */
static bool consider(struct matcher *matcher, uint32_t index, struct candidate *candidate,
                     bool is_last_chance)
{
    const struct scan *scan = matcher->scan;
    struct source *source = &matcher->sources->list.items[index];
    if (!candidate->dump) {
        refuse(source, SOURCE_REFUSED, string_copy(candidate->refusal));
        return true;
    }
    struct pairing pairing = {.source = index, .candidate = candidate};
    const struct process *process = &scan->processes.list.items[source->process];
    pairing.clock = clock_choose(scan, process, source->marker_time, candidate->dump,
                                 candidate->times, is_recorded_file(source, candidate));
    const char *sign =
        clock_sign_of_another_run(scan, matcher->dates, process, candidate->dump, candidate->times,
                                  &pairing.clock, is_recorded_file(source, candidate));
    if (sign) {
        refuse(source, SOURCE_STALE, string_format("%s: %s", candidate->path, sign));
        return true;
    }
    struct dump_fit fit =
        dump_fit_measure(scan, &matcher->memories, source->process, candidate->dump, &pairing.clock,
                         (uint64_t)matcher->sources->list.count * matcher->found.list.count);
    if (!is_last_chance && (pairing.clock.contradicted || fit.outside > fit.inside))
        return true;
    /* The sampler can miss memory that lasts only briefly, so there the times alone decide. */
    bool may_lack_mappings =
        event_has_states(scan->recording.events.list.items, scan->recording.swap) &&
        clock_is_exact(&pairing.clock);
    if (dump_fit_is_poor(fit) && !may_lack_mappings) {
        if (!matcher->unmapped_samples &&
            !(matcher->unmapped_samples = unmapped_samples_collect(scan, matcher->error)))
            return false;
        if (!dump_explains(candidate->dump, &candidate->code,
                           &matcher->unmapped_samples[source->process])) {
            refuse(
                source, SOURCE_STALE,
                string_format("%s: its code lies outside the process's mappings", candidate->path));
            return true;
        }
    }
    pairing.rank = rank_of(source, &pairing, fit);
    *ARRAY_PUSH(&matcher->pairings) = pairing;
    return true;
}

static bool consider_source(struct matcher *matcher, uint32_t index, bool is_last_chance)
{
    const struct processes *processes = &matcher->scan->processes;
    const struct source *source = &matcher->sources->list.items[index];
    dump_search_find(matcher->sources->search, source, processes->list.items[source->process].pid,
                     is_last_chance, &matcher->found);
    bool ok = true;
    ARRAY_FOR_EACH(candidate, &matcher->found.list)
        ok = ok && consider(matcher, index, *candidate, is_last_chance);
    return ok;
}

/* A process may name its dump twice, or go on with it after an exec. */
static bool may_share(const struct matcher *matcher, const struct source *source,
                      const struct source *owner)
{
    const struct process *processes = matcher->scan->processes.list.items;
    const struct process *process = &processes[source->process];
    if (source->process == owner->process)
        return owner->is_given || source->is_given || source->inode == owner->dump->status.st_ino ||
               source->path == owner->path;
    return process->pid == processes[owner->process].pid && clock_is_exact(&owner->clock) &&
           clock_convert(&owner->clock, owner->times.first) < process->end &&
           clock_convert(&owner->clock, owner->times.last) >= process->birth;
}

static void settle(struct matcher *matcher, const struct pairing *pairing, bool may_be_taken)
{
    struct source *source = &matcher->sources->list.items[pairing->source];
    struct candidate *candidate = pairing->candidate;
    if (is_settled(source))
        return;
    if (candidate->taken_by == NO_INDEX) {
        candidate->taken_by = pairing->source;
        source->state = SOURCE_USED;
        source->dump = candidate->dump;
        source->times = candidate->times;
        source->clock = pairing->clock;
    } else if (may_be_taken &&
               may_share(matcher, source, &matcher->sources->list.items[candidate->taken_by])) {
        source->state = SOURCE_SHARED;
        source->owner = candidate->taken_by;
    }
}

static bool match_round(struct matcher *matcher, bool is_last_chance)
{
    matcher->pairings.count = 0;
    for (uint32_t index = 0; index < matcher->sources->list.count; index++)
        if (!is_settled(&matcher->sources->list.items[index]) &&
            !consider_source(matcher, index, is_last_chance))
            return false;
    ARRAY_SORT_BY(&matcher->pairings, rank);
    ARRAY_FOR_EACH(pairing, &matcher->pairings)
        settle(matcher, pairing, false);
    ARRAY_FOR_EACH(pairing, &matcher->pairings)
        settle(matcher, pairing, true);
    return true;
}

bool dumps_match(struct sources *sources, const struct scan *scan, struct error *error)
{
    struct matcher matcher = {.sources = sources,
                              .scan = scan,
                              .dates = run_dates_of(scan),
                              .memories = code_memories_create(&scan->processes),
                              .error = error};
    /* A dump that fits well in an obvious place saves searching for others. */
    bool ok = match_round(&matcher, false) && match_round(&matcher, true);
    for (size_t i = 0; matcher.unmapped_samples && i < scan->processes.list.count; i++)
        free(matcher.unmapped_samples[i].ranges.items);
    free(matcher.unmapped_samples);
    code_memories_free(&matcher.memories);
    free(matcher.pairings.items);
    free(matcher.found.list.items);
    return ok;
}
