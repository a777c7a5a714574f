/* A run's figures as text or JSON. */
#include <inttypes.h>

#include "base/text.h"
#include "inspect/stats.h"

#define BAR_WIDTH 30u

static void print_share(FILE *out, const char *label, uint64_t part, uint64_t whole)
{
    fprintf(out, "%-18s %12" PRIu64 "  %5.1f%% of loads\n", label, part, percent_of(part, whole));
}

static void print_ranking(FILE *out, const char *title, const char *unit,
                          const struct top_list *ranking)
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
    bool ticks = dump_counts_ticks(stats->first);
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
    if (stats->run->list.count > 1)
        fprintf(out, "%-18s %12zu\n", "dumps", stats->run->list.count);
    fprintf(out, "%-18s %12" PRIu64 "\n", "loads", total->loads);
    fprintf(out, "%-18s %12" PRIu64 "\n", "moves", stats->moves);
    if (stats->removals)
        fprintf(out, "%-18s %12" PRIu64 "\n", "removals", stats->removals);
    fprintf(out, "%-18s %12zu\n", "functions", stats->summary.functions.count);
    fprintf(out, "%-18s %12" PRIu64 "\n", "code bytes", total->bytes);
    print_share(out, "with lines", total->with_lines, total->loads);
    print_share(out, "with unwinding", total->with_unwinding, total->loads);
    print_share(out, "with inline trees", total->with_inline_trees, total->loads);
    if (stats->has_entry_counts)
        fprintf(out, "%-18s %12" PRIu64 "\n", "entries", stats->entries);
    print_ranking(out, "Largest", "bytes", &stats->largest);
    print_ranking(out, "Most recompiled", "loads", &stats->most_recompiled);
    print_ranking(out, "Most entered", "entries", &stats->most_entered);
    print_timeline(stats, out);
}

static void json_functions(struct json *json, const struct stats *stats, const char *key,
                           const struct top_list *ranking)
{
    json_begin_array(json, key);
    ARRAY_FOR_EACH(one, &ranking->list) {
        json_begin_object(json, NULL);
        json_string(json, "name", one->name);
        json_code_totals(json, &stats->summary, &one->totals);
        json_end_object(json);
    }
    json_end_array(json);
}

void stats_json(const struct stats *stats, struct json *json)
{
    const struct code_totals *total = &stats->summary.total;
    json_code_totals(json, &stats->summary, total);
    json_unsigned(json, "moves", stats->moves);
    json_unsigned(json, "removals", stats->removals);
    json_unsigned(json, "dumps", stats->run->list.count);
    json_unsigned(json, "functions", stats->summary.functions.count);
    json_real(json, "lines_percent", percent_of(total->with_lines, total->loads));
    json_real(json, "unwinding_percent", percent_of(total->with_unwinding, total->loads));
    json_unsigned(json, "entries", stats->entries);
    json_functions(json, stats, "largest", &stats->largest);
    json_functions(json, stats, "most_recompiled", &stats->most_recompiled);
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
    json_string(json, "time_unit", dump_time_unit(stats->first));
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
