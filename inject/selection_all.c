#include "inject/selection_all.h"
#include "inject/warning_kinds.h"

/* Repeating every function after every mapping over it grows with the square of the run. */
#define MOST_TRACE_LOOKUPS (1u << 23)

static void add_placements(struct uses *uses, const struct analysis *analysis)
{
    const struct timeline *timeline = &analysis->timeline;
    const struct processes *processes = &analysis->scan.processes;
    ARRAY_FOR_EACH(placement, &timeline->placements) {
        if (placement->layer >= processes->list.count)
            break;
        uint32_t process = (uint32_t)placement->layer;
        /* An estimated time may lie in the life of the next process with that pid. */
        if (placement->span.time >= processes->list.items[process].end)
            continue;
        struct finding finding = {.verdict = placement_verdict(timeline, placement),
                                  .placement = placement};
        if (finding.verdict == VERDICT_GONE)
            finding.mapping = processes_mapping_at(processes, process, placement->span.start,
                                                   placement->span.time, NULL);
        uses_add_finding(uses, timeline, process, processes->list.items[process].pid, &finding);
    }
}

/* Returns false when the look-ups are used up. */
static bool add_functions_under(struct uses *uses, const struct timeline *timeline,
                                const struct mapping *mapping, uint64_t *lookups)
{
    uint32_t process = (uint32_t)mapping->process;
    uint32_t pid = timeline->scan->processes.list.items[process].pid;
    if (!timeline->layers.items[process].filter.count)
        return true;
    for (uint64_t address = mapping->span.start; address < mapping->span.end;) {
        if (++*lookups > MOST_TRACE_LOOKUPS)
            return false;
        struct finding finding = timeline_find(timeline, process, address, mapping->span.time);
        if (finding.mapping == mapping)
            uses_add_finding(uses, timeline, process, pid, &finding);
        address = finding.bounds.end;
    }
    return true;
}

void selection_add_all(struct uses *uses, struct analysis *analysis)
{
    add_placements(uses, analysis);
    /* A hardware trace may have passed through any function at any time. */
    if (!analysis->scan.has_hardware_trace)
        return;
    uint64_t lookups = 0;
    ARRAY_FOR_EACH(mapping, &analysis->scan.processes.mappings) {
        if (add_functions_under(uses, &analysis->timeline, mapping, &lookups))
            continue;
        warnings_add(&analysis->warnings, &warning_trace_names_limited,
                     analysis->scan.recording.name, NO_OFFSET,
                     "the look-ups of functions under mappings are past the limit of %u",
                     MOST_TRACE_LOOKUPS);
        return;
    }
}
