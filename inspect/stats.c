#include "inspect/stats.h"

#include "inspect/entry_counts.h"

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
        if (one.value > 1)
            offer(&stats->most_recompiled, top, &one);
    }
    trim(&stats->largest, top);
    trim(&stats->most_recompiled, top);
}

static void rank_entries(struct stats *stats, const struct patterns *strip, size_t top)
{
    struct summary *summary = &stats->summary;
    struct entry_counts counts = {0};
    dump_read_entry_counts(stats->dump, &counts);
    uint64_t *by_name = memory_zeroed(summary->functions.count, sizeof *by_name);
    ARRAY_FOR_EACH(count, &counts.list) {
        stats->entries = saturating_add(stats->entries, count->entries);
        uint32_t number = NO_INDEX;
        if (count->load)
            number = string_set_find(
                &summary->names,
                patterns_strip(strip, dump_load_name(stats->dump, count->load), &summary->scratch));
        if (number != NO_INDEX)
            by_name[number] = saturating_add(by_name[number], count->entries);
        else
            offer(&stats->most_entered, top,
                  &(struct top_entry){.value = count->entries, .address = count->address});
    }
    for (size_t i = 0; counts.list.count && i < summary->functions.count; i++)
        if (by_name[i])
            offer(
                &stats->most_entered, top,
                &(struct top_entry){.name = summary->names.strings.items[i], .value = by_name[i]});
    trim(&stats->most_entered, top);
    free(by_name);
    free(counts.list.items);
}

static void fill_timeline(struct stats *stats)
{
    const struct dump *dump = stats->dump;
    if (!dump->loads.count)
        return;
    stats->first_time = UINT64_MAX;
    ARRAY_FOR_EACH(load, &dump->loads) {
        stats->first_time = min_u64(stats->first_time, load->time);
        stats->last_time = max_u64(stats->last_time, load->time);
    }
    uint64_t span = stats->last_time - stats->first_time;
    stats->step_length = span / TIMELINE_STEPS + 1;
    stats->step_count = (size_t)(span / stats->step_length) + 1;
    for (size_t i = 0; i < stats->step_count; i++)
        stats->timeline[i].start = stats->first_time + i * stats->step_length;
    ARRAY_FOR_EACH(load, &dump->loads) {
        struct timeline_step *step =
            &stats->timeline[(load->time - stats->first_time) / stats->step_length];
        step->loads++;
        step->bytes += load->size;
    }
}

void stats_compute(struct stats *stats, const struct dump *dump, const struct patterns *strip,
                   size_t top, struct warnings *warnings)
{
    *stats = (struct stats){.dump = dump, .moves = dump->moves.count};
    summary_add_dump(&stats->summary, &(struct name_rules){.strip = *strip}, dump, COUNT_REPEATS,
                     warnings);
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
