#include "analysis/sources/clock_estimate.h"

#include <math.h>

#include "analysis/sample_walk.h"
#include "base/sort.h"

/* Among this many sampled functions, one is nearly always sampled just after its load. */
#define MANY_WITNESSES 20u
/* Further apart than this, perf's clock and CLOCK_MONOTONIC are taken to be unrelated. */
#define USUAL_DIFFERENCE (1000 * (double)MILLISECOND)
/* Some runtimes log a function a little after it starts to run. */
#define LATEST_LOGGING (50 * (double)MILLISECOND)
/* A runtime may stamp its header, and lose its CPU before it maps the marker. */
#define LONGEST_STALL (20 * (double)MILLISECOND)
#define CLEARLY_FASTER 0.7
#define USUAL_TICK 0.33

/* Dump times here count from the clock's `dump_time`: the header's stamp or the first record. */
struct estimate {
    struct source *source;
    struct estimate *next; /* of the same process, and then of its ancestors */
    ARRAY(struct span) loads;
    struct span_index index;
    double *latest_starts; /* by load: what its first sample says, given the assumed slope */
    double assumed_slope;
    double steepest_slope; /* given that the dump starts at the marker */
};

/* A witness is a load whose address was sampled; a false one, before it can have come. */
struct testimony {
    size_t sound, false_ones;
    double latest_start; /* by the sound ones */
    double falsest_start;
};

static void begin_estimate(struct estimate *estimate, struct source *source)
{
    const struct dump *dump = source->dump;
    bool says_ticks = dump_counts_ticks(dump);
    source->clock.dump_time = dump_header_time_is_usable(dump, source->times)
                                  ? dump->header.timestamp
                                  : source->times.first;
    *estimate = (struct estimate){
        .source = source, .assumed_slope = says_ticks ? USUAL_TICK : 1, .steepest_slope = INFINITY};
    ARRAY_FOR_EACH(load, &dump->loads)
        if (load->size && load->time)
            *ARRAY_PUSH(&estimate->loads) =
                (struct span){load->address, load->address + load->size, load->time};
    ARRAY_FOR_EACH(move, &dump->moves)
        if (move->size && move->time)
            *ARRAY_PUSH(&estimate->loads) =
                (struct span){move->new_address, move->new_address + move->size, move->time};
    ARRAY_SORT_BY(&estimate->loads, time);
    span_index_build(&estimate->index, SPAN_ARRAY(&estimate->loads), 0, estimate->loads.count,
                     NULL);
    estimate->latest_starts = memory_resize(NULL, estimate->loads.count + 1, sizeof(double));
    for (size_t i = 0; i < estimate->loads.count; i++)
        estimate->latest_starts[i] = INFINITY;
}

static struct span_bounds first_load(const struct estimate *estimate, uint64_t address)
{
    struct span_bounds first = SPAN_UNBOUNDED;
    span_find(&estimate->index, address, 0, &first);
    return first;
}

/* Then the sample may be of that dump's code, which proves nothing about this one's. */
static bool is_in_another_dump(const struct estimate *all, const struct estimate *own,
                               uint64_t address)
{
    for (const struct estimate *other = all; other; other = other->next)
        if (other->source->dump != own->source->dump && first_load(other, address).next != NO_INDEX)
            return true;
    return false;
}

static void note_leaf(void *context, uint32_t process, uint64_t address, uint64_t time)
{
    struct estimate *all = ((struct estimate **)context)[process];
    for (struct estimate *estimate = all; estimate && estimate->source->process == process;
         estimate = estimate->next) {
        const struct source *source = estimate->source;
        struct span_bounds first = first_load(estimate, address);
        /* What ran before the marker was logged after the fact, and proves nothing. */
        if (first.next == NO_INDEX || time <= source->marker_time ||
            is_in_another_dump(all, estimate, address))
            continue;
        double loaded = (double)(first.until - source->clock.dump_time);
        double *latest = &estimate->latest_starts[first.next];
        *latest = fmin(*latest, (double)time - loaded * estimate->assumed_slope);
        if (loaded > 0)
            estimate->steepest_slope =
                fmin(estimate->steepest_slope, (double)(time - source->marker_time) / loaded);
    }
}

static uint64_t as_duration(double nanoseconds)
{
    return nanoseconds < (double)INT64_MAX ? (uint64_t)fmax(nanoseconds, 0) : UINT64_MAX;
}

static struct testimony hear_witnesses(const struct estimate *estimate, double earliest)
{
    struct testimony heard = {.latest_start = INFINITY, .falsest_start = INFINITY};
    for (size_t i = 0; i < estimate->loads.count; i++) {
        double start = estimate->latest_starts[i];
        if (start < earliest - (double)MILLISECOND) {
            heard.false_ones++;
            heard.falsest_start = fmin(heard.falsest_start, start);
        } else if (!isinf(start)) {
            heard.sound++;
            heard.latest_start = fmin(heard.latest_start, start);
        }
    }
    return heard;
}

static double likeliest_start(const struct estimate *estimate, size_t witnesses, double earliest,
                              double latest)
{
    const struct source *source = estimate->source;
    double just_in_time = fmax(earliest, latest - (double)MILLISECOND);
    if (source->marker_time) {
        bool starts_at_marker = source->clock.dump_time != source->times.first;
        return starts_at_marker || witnesses < MANY_WITNESSES
                   ? fmin((double)source->marker_time, latest)
                   : just_in_time;
    }
    /* After an attach every load may be old, and then the samples bound nothing closely. */
    double unshifted = (double)source->clock.dump_time;
    bool could_be_unshifted = !source->clock.contradicted && estimate->assumed_slope >= 1;
    return could_be_unshifted && unshifted < latest - USUAL_DIFFERENCE ? unshifted : just_in_time;
}

/*
 * False witnesses show a faster clock if they are the rule and the dump seems far to outlast the
 * recording. Otherwise they may as well be of unlogged code, and a name must hold either way.
 */
static void finish_estimate(const struct estimate *estimate, const struct scan *scan)
{
    struct source *source = estimate->source;
    struct dump_clock *clock = &source->clock;
    double stall =
        fmin((double)saturating_subtract(source->times.first, clock->dump_time), LONGEST_STALL);
    double earliest = source->marker_time ? (double)source->marker_time - stall : -INFINITY;
    struct testimony heard = hear_witnesses(estimate, earliest);
    double span = (double)(source->times.last - clock->dump_time);
    bool is_faster = heard.false_ones > heard.sound &&
                     earliest + span * CLEARLY_FASTER > (double)scan->last_time;
    bool says_ticks = estimate->assumed_slope < 1;
    bool may_be_ticks = estimate->steepest_slope < CLEARLY_FASTER &&
                        heard.falsest_start < earliest - LATEST_LOGGING;
    clock->error_before = clock->error_after = clock->longest_lead = UINT64_MAX;
    if (source->marker_time && (says_ticks || (may_be_ticks && is_faster))) {
        /* The slope has no lower bound, so every reused address stays in doubt. */
        clock->time = (double)source->marker_time;
        clock->slope = isinf(estimate->steepest_slope) ? USUAL_TICK : estimate->steepest_slope;
        return;
    }
    double latest = fmax(earliest, fmin(heard.latest_start, (double)scan->last_time));
    clock->slope = estimate->assumed_slope;
    clock->time = likeliest_start(estimate, heard.sound, earliest, latest);
    if (says_ticks)
        return;
    uint64_t error_before = as_duration(clock->time - earliest + (double)MILLISECOND);
    if (!is_faster)
        clock->longest_lead = error_before;
    if (!may_be_ticks) {
        clock->error_before = error_before;
        clock->error_after = as_duration(latest - clock->time);
    }
}

bool clocks_estimate(struct sources *sources, const struct scan *scan, struct error *error)
{
    ARRAY(struct estimate) estimates = {0};
    ARRAY_FOR_EACH(source, &sources->list)
        if (source->state == SOURCE_USED && source->clock.kind == CLOCK_KIND_ESTIMATED)
            begin_estimate(ARRAY_PUSH(&estimates), source);
    if (!estimates.count)
        return true;
    struct estimate **by_process = memory_zeroed(scan->processes.list.count, sizeof(void *));
    ARRAY_FOR_EACH(estimate, &estimates) {
        estimate->next = by_process[estimate->source->process];
        by_process[estimate->source->process] = estimate;
    }
    for (size_t process = 0; process < scan->processes.list.count; process++) {
        uint32_t parent = scan->processes.list.items[process].parent;
        struct estimate **end = &by_process[process];
        while (*end)
            end = &(*end)->next;
        *end = parent == NO_INDEX ? NULL : by_process[parent];
    }
    bool ok = scan_leaves(scan, note_leaf, by_process, error);
    ARRAY_FOR_EACH(estimate, &estimates) {
        finish_estimate(estimate, scan);
        span_index_free(&estimate->index);
        free(estimate->loads.items);
        free(estimate->latest_starts);
    }
    free(by_process);
    free(estimates.items);
    return ok;
}
