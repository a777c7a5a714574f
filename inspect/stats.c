#include "inspect/stats.h"

#include <inttypes.h>

#include "base/text.h"
#include "inspect/entry_counts.h"

#define BAR_WIDTH 30u

static int compare_ranked(const void *first, const void *second)
{
    const struct ranked *a = first;
    const struct ranked *b = second;
    if (a->value != b->value)
        return COMPARE(b->value, a->value);
    if (a->name && b->name)
        return strcmp(a->name, b->name);
    return a->name != b->name ? COMPARE(!a->name, !b->name) : COMPARE(a->address, b->address);
}

static void trim(struct ranking *ranking, size_t top)
{
    ARRAY_SORT(&ranking->list, compare_ranked);
    ranking->list.count = (size_t)min_u64(ranking->list.count, top);
}

/* Trims now and then, so that a million functions are never sorted for the sake of ten. */
static void offer(struct ranking *ranking, size_t top, const struct ranked *candidate)
{
    if (ranking->trimmed && compare_ranked(candidate, &ranking->list.items[top - 1]) > 0)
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
        struct ranked one = {.name = stats->summary.names.strings.items[i],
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
                  &(struct ranked){.value = count->entries, .address = count->address});
    }
    for (size_t i = 0; counts.list.count && i < summary->functions.count; i++)
        if (by_name[i])
            offer(&stats->most_entered, top,
                  &(struct ranked){.name = summary->names.strings.items[i], .value = by_name[i]});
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
    summary_add_dump(&stats->summary, &(struct name_rules){.strip = *strip}, dump, warnings);
    ARRAY_FOR_EACH(load, &dump->loads)
        stats->with_inline_trees += load->inline_offset != 0;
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

static void print_share(FILE *out, const char *label, uint64_t part, uint64_t whole)
{
    fprintf(out, "%-18s %12" PRIu64 "  %5.1f%% of loads\n", label, part, percent_of(part, whole));
}

static void print_ranking(FILE *out, const char *title, const char *unit,
                          const struct ranking *ranking)
{
    if (ranking->list.count)
        fprintf(out, "\n%s\n%12s  name\n", title, unit);
    ARRAY_FOR_EACH(one, &ranking->list) {
        fprintf(out, "%12" PRIu64 "  ", one->value);
        if (one->name)
            text_print_plain(out, one->name);
        else
            fprintf(out, "(not logged, at 0x%" PRIx64 ")", one->address);
        putc('\n', out);
    }
}

static void print_timeline(const struct stats *stats, FILE *out)
{
    static const char bar[BAR_WIDTH + 1] = "##############################";
    bool ticks = dump_counts_ticks(stats->dump);
    uint64_t most = 1;
    for (size_t i = 0; i < stats->step_count; i++)
        most = max_u64(most, stats->timeline[i].loads);
    if (stats->step_count)
        fprintf(out, "\nLoads over time, from the first\n%12s  %9s  %12s\n",
                ticks ? "M ticks" : "ms", "loads", "bytes");
    for (size_t i = 0; i < stats->step_count; i++) {
        const struct timeline_step *step = &stats->timeline[i];
        fprintf(out, "%12.3f  %9" PRIu64 "  %12" PRIu64 "%s%.*s\n",
                (double)(step->start - stats->first_time) / 1e6, step->loads, step->bytes,
                step->loads ? "  " : "", (int)((step->loads * BAR_WIDTH + most - 1) / most), bar);
    }
}

void stats_print(const struct stats *stats, FILE *out)
{
    const struct code_totals *total = &stats->summary.total;
    fprintf(out, "%-18s %12" PRIu64 "\n", "loads", total->loads);
    fprintf(out, "%-18s %12" PRIu64 "\n", "moves", stats->moves);
    fprintf(out, "%-18s %12zu\n", "functions", stats->summary.functions.count);
    fprintf(out, "%-18s %12" PRIu64 "\n", "code bytes", total->bytes);
    print_share(out, "with lines", total->with_lines, total->loads);
    print_share(out, "with unwinding", total->with_unwinding, total->loads);
    print_share(out, "with inline trees", stats->with_inline_trees, total->loads);
    if (stats->dump->entry_count_offsets.count)
        fprintf(out, "%-18s %12" PRIu64 "\n", "entries", stats->entries);
    print_ranking(out, "Largest", "bytes", &stats->largest);
    print_ranking(out, "Most recompiled", "loads", &stats->most_recompiled);
    print_ranking(out, "Most entered", "entries", &stats->most_entered);
    print_timeline(stats, out);
}

static void json_functions(struct json *json, const char *key, const struct ranking *ranking)
{
    json_begin_array(json, key);
    ARRAY_FOR_EACH(one, &ranking->list) {
        json_begin_object(json, NULL);
        json_string(json, "name", one->name);
        json_code_totals(json, &one->totals);
        json_end_object(json);
    }
    json_end_array(json);
}

void stats_json(const struct stats *stats, struct json *json)
{
    const struct code_totals *total = &stats->summary.total;
    json_code_totals(json, total);
    json_unsigned(json, "moves", stats->moves);
    json_unsigned(json, "functions", stats->summary.functions.count);
    json_unsigned(json, "with_inline_trees", stats->with_inline_trees);
    json_real(json, "lines_percent", percent_of(total->with_lines, total->loads));
    json_real(json, "unwinding_percent", percent_of(total->with_unwinding, total->loads));
    json_unsigned(json, "entries", stats->entries);
    json_functions(json, "largest", &stats->largest);
    json_functions(json, "most_recompiled", &stats->most_recompiled);
    json_begin_array(json, "most_entered");
    ARRAY_FOR_EACH(one, &stats->most_entered.list) {
        json_begin_object(json, NULL);
        json_string(json, "name", one->name);
        if (!one->name)
            json_address(json, "address", one->address);
        json_unsigned(json, "entries", one->value);
        json_end_object(json);
    }
    json_end_array(json);
    json_string(json, "time_unit", dump_time_unit(stats->dump));
    json_begin_array(json, "timeline");
    for (size_t i = 0; i < stats->step_count; i++) {
        json_begin_object(json, NULL);
        json_unsigned(json, "time", stats->timeline[i].start);
        json_unsigned(json, "length", stats->step_length);
        json_unsigned(json, "loads", stats->timeline[i].loads);
        json_unsigned(json, "code_bytes", stats->timeline[i].bytes);
        json_end_object(json);
    }
    json_end_array(json);
}
