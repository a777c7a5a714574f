#include "inspect/stats.h"

#include "inspect/entry_counts.h"
#include "jitdump/kinship.h"

static int compare_entries(const void *first, const void *second)
{
    const struct top_entry *a = first;
    const struct top_entry *b = second;
    if (a->value != b->value)
        return COMPARE(b->value, a->value);
    if (a->name && b->name)
        return strcmp(a->name, b->name);
    return a->name != b->name ? COMPARE(!a->name, !b->name) : COMPARE(a->address, b->address);
}

static void trim(struct top_list *ranking, size_t top)
{
    ARRAY_SORT(&ranking->list, compare_entries);
    ranking->list.count = (size_t)min_u64(ranking->list.count, top);
}

/* Trims now and then, so that a million functions are never sorted for the sake of ten. */
static void offer(struct top_list *ranking, size_t top, const struct top_entry *candidate)
{
    if (ranking->trimmed && compare_entries(candidate, &ranking->list.items[top - 1]) > 0)
        return;
    *ARRAY_PUSH(&ranking->list) = *candidate;
    if (ranking->list.count / 2 > top) {
        trim(ranking, top);
        ranking->trimmed = true;
    }
}

static void rank_sizes(struct stats *stats, size_t top)
{
    for (size_t i = 0; i < stats->summary.functions.count; i++) {
        struct top_entry one = {.name = stats->summary.names.strings.items[i],
                                .totals = stats->summary.functions.items[i]};
        one.value = one.totals.largest;
        offer(&stats->largest, top, &one);
        one.value = one.totals.loads;
        if (one.value > one.totals.dump_count)
            offer(&stats->most_recompiled, top, &one);
    }
    trim(&stats->largest, top);
    trim(&stats->most_recompiled, top);
}

static void count_entries(struct stats *stats, const struct dump *dump,
                          const struct patterns *strip, size_t top, uint64_t *by_name)
{
    struct summary *summary = &stats->summary;
    struct entry_counts counts = {0};
    dump_read_entry_counts(dump, &counts);
    ARRAY_FOR_EACH(count, &counts.list) {
        stats->entries = saturating_add(stats->entries, count->entries);
        uint32_t number = NO_INDEX;
        if (count->load)
            number = string_set_find(
                &summary->names,
                patterns_strip(strip, dump_function_name(dump, count->load), &summary->scratch));
        if (number != NO_INDEX)
            by_name[number] = saturating_add(by_name[number], count->entries);
        else
            offer(&stats->most_entered, top,
                  &(struct top_entry){.value = count->entries, .address = count->address});
    }
    free(counts.list.items);
}

static void rank_entries(struct stats *stats, const struct patterns *strip, size_t top)
{
    struct summary *summary = &stats->summary;
    uint64_t *by_name = memory_zeroed(summary->functions.count, sizeof *by_name);
    ARRAY_FOR_EACH(one, &stats->run->list)
        count_entries(stats, one->dump, strip, top, by_name);
    for (size_t i = 0; i < summary->functions.count; i++)
        if (by_name[i])
            offer(
                &stats->most_entered, top,
                &(struct top_entry){.name = summary->names.strings.items[i], .value = by_name[i]});
    trim(&stats->most_entered, top);
    free(by_name);
}

static void widen_timeline(struct stats *stats, const struct dump *dump,
                           const struct dump_load *load)
{
    (void)dump;
    stats->first_time = min_u64(stats->first_time, load->time);
    stats->last_time = max_u64(stats->last_time, load->time);
}

static void add_to_timeline(struct stats *stats, const struct dump *dump,
                            const struct dump_load *load)
{
    struct timeline_step *step =
        &stats->timeline[(load->time - stats->first_time) / stats->step_length];
    step->loads += dump_starts_function(dump, load);
    step->bytes += dump_kinship_of(dump, load).is_patched ? 0 : load->size;
}

static void for_each_timed_load(struct stats *stats,
                                void (*visit)(struct stats *, const struct dump *,
                                              const struct dump_load *))
{
    ARRAY_FOR_EACH(one, &stats->run->list)
        if (dump_counts_ticks(one->dump) == dump_counts_ticks(stats->first))
            for (size_t i = one->inherited_loads; i < one->dump->loads.count; i++)
                if (!dump_load_is_stand_in(&one->dump->loads.items[i]))
                    visit(stats, one->dump, &one->dump->loads.items[i]);
}

static void fill_timeline(struct stats *stats)
{
    stats->first_time = UINT64_MAX;
    for_each_timed_load(stats, widen_timeline);
    if (stats->first_time > stats->last_time)
        return;
    uint64_t span = stats->last_time - stats->first_time;
    stats->step_length = span / TIMELINE_STEPS + 1;
    stats->step_count = (size_t)(span / stats->step_length) + 1;
    for (size_t i = 0; i < stats->step_count; i++)
        stats->timeline[i].start = stats->first_time + i * stats->step_length;
    for_each_timed_load(stats, add_to_timeline);
}

static void count_records(struct stats *stats, const struct run_dump *one)
{
    const struct dump *dump = one->dump;
    stats->moves += dump->moves.count - one->inherited_moves;
    stats->has_entry_counts |= dump->entry_count_offsets.count > 0;
    ARRAY_FOR_EACH(removal, &dump->removals)
        stats->removals += dump_starts_function(dump, &dump->loads.items[removal->load]) &&
                           !(one->inherited_loads && removal->time == dump->header.timestamp);
}

void stats_compute(struct stats *stats, const struct run_dumps *run, const struct patterns *strip,
                   size_t top, struct warnings *warnings)
{
    *stats = (struct stats){.run = run, .first = run->list.items[0].dump};
    summary_add_run(&stats->summary, &(struct name_rules){.strip = *strip}, run, COUNT_REPEATS,
                    warnings);
    ARRAY_FOR_EACH(one, &run->list)
        count_records(stats, one);
    fill_timeline(stats);
    rank_sizes(stats, top);
    rank_entries(stats, strip, top);
}

void stats_free(struct stats *stats)
{
    summary_free(&stats->summary);
    free(stats->largest.list.items);
    free(stats->most_recompiled.list.items);
    free(stats->most_entered.list.items);
}
