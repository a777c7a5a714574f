#include "analysis/scan.h"

#include "analysis/dump_name.h"
#include "base/search.h"
#include "perfdata/survey.h"

#define TOO_SHORT "a record is too short for its kind"

struct scanner {
    struct scan *scan;
    const struct scan_options *options;
    bool in_round;
    uint32_t last_pid;
    uint64_t last_sample_time;
    uint64_t lost[2]; /* by the two kinds of record, since perf may report a loss with both */
};

static void note_time(struct scanner *scanner, const struct record *record, uint64_t time)
{
    struct scan *scan = scanner->scan;
    if (!time)
        return;
    scan->first_time = min_u64(scan->first_time, time);
    if (record->type == PERFDATA_SAMPLE)
        scan->first_sample_time = min_u64(scan->first_sample_time, time);
    scan->last_time = max_u64(scan->last_time, min_u64(time, END_OF_TIME));
    if (!scanner->in_round) {
        *ARRAY_PUSH(&scan->round_positions) = record->position;
        *ARRAY_PUSH(&scan->round_times) = 0;
        scanner->in_round = true;
    }
    *ARRAY_LAST(&scan->round_times) = scan->last_time;
}

static const char *take_mapping(struct scanner *scanner, const struct record *record, uint64_t time)
{
    struct scan *scan = scanner->scan;
    struct mmap_event event;
    if (!mmap_event_parse(record, &event))
        return TOO_SHORT;
    /* Old versions of perf leave the mode out. */
    unsigned mode = record->misc & PERFDATA_MISC_MODE_MASK;
    if (mode && mode != PERFDATA_MISC_USER)
        return NULL;
    uint32_t file = processes_add_mapping(&scan->processes, &event, time);
    struct dump_name name;
    if (!dump_name_parse(event.path, &name))
        return NULL;
    /* A recording with copied stacks also shows a tool that maps another's dump to read it. */
    if (event.protection == PERFDATA_PROT_READ && name.pid != event.pid)
        return NULL;
    *ARRAY_PUSH(&scan->markers) = (struct marker){.position = record->position,
                                                  .size = record->size,
                                                  .pid = event.pid,
                                                  .file = file,
                                                  .time = time,
                                                  .address = event.start};
    return NULL;
}

static const char *take_name(struct scan *scan, const struct record *record, uint64_t time)
{
    struct comm_event event;
    if (!comm_event_parse(record, &event))
        return TOO_SHORT;
    if (event.pid == event.tid)
        processes_add_change(&scan->processes, (struct process_change){
                                                   time, event.is_exec ? CHANGE_EXEC : CHANGE_NAME,
                                                   event.pid, UNKNOWN_TASK, event.name});
    return NULL;
}

static const char *take_task(struct scan *scan, const struct record *record, uint64_t time)
{
    struct task_event event;
    if (!task_event_parse(record, &event))
        return TOO_SHORT;
    bool is_fork = record->type == PERFDATA_FORK;
    if (is_fork && (event.pid == event.parent_pid || record->misc & PERFDATA_MISC_FORK_EXEC))
        return NULL;
    if (event.pid == event.tid)
        processes_add_change(&scan->processes,
                             (struct process_change){time, is_fork ? CHANGE_FORK : CHANGE_EXIT,
                                                     event.pid, event.parent_pid, NULL});
    return NULL;
}

static const char *take_sideband(struct scanner *scanner, const struct record *record)
{
    struct scan *scan = scanner->scan;
    struct sample trailer;
    bool is_whole = sample_parse_trailer(&scan->recording, record, &trailer);
    if (is_whole)
        note_time(scanner, record, trailer.time);
    /* With this time, "just after" is the next record's position. */
    uint64_t time = recording_has_times(&scan->recording) ? min_u64(trailer.time, END_OF_TIME)
                                                          : record->position + record->size - 1;
    const struct sideband_listener *listener = &scanner->options->listener;
    if (listener->take)
        listener->take(listener->context, record, time);
    switch (record->type) {
    case PERFDATA_MMAP:
    case PERFDATA_MMAP2:
        return take_mapping(scanner, record, time);
    case PERFDATA_COMM:
        return take_name(scan, record, time);
    case PERFDATA_FORK:
    case PERFDATA_EXIT:
        return take_task(scan, record, time);
    case PERFDATA_CALLCHAIN_DEFERRED:
        if (is_whole)
            *number_map_at(&scan->deferred_chains, trailer.tid, trailer.address) = record->position;
        return NULL;
    default:
        scanner->lost[record->type == PERFDATA_LOST] += lost_event_count(record);
        return NULL;
    }
}

/* A pipe may describe an event at any point. */
static uint64_t *counts_by_event(struct scan *scan)
{
    while (scan->samples_by_event.count < scan->recording.events.list.count)
        *ARRAY_PUSH(&scan->samples_by_event) = 0;
    return scan->samples_by_event.items;
}

static const char *take_record(void *context, const struct record *record)
{
    struct scanner *scanner = context;
    struct scan *scan = scanner->scan;
    if (record->type == PERFDATA_SAMPLE) {
        struct sample sample;
        scan->sample_count++;
        if (!sample_parse_start(&scan->recording, record, &sample))
            return NULL;
        counts_by_event(scan)[sample.event]++;
        while (scan->slice_times.count < scan->recording.slices.count)
            *ARRAY_PUSH(&scan->slice_times) = scanner->last_sample_time;
        if (sample.time)
            scanner->last_sample_time = min_u64(sample.time, END_OF_TIME);
        note_time(scanner, record, sample.time);
        if (sample.pid != scanner->last_pid)
            processes_add_pid(&scan->processes, sample.pid);
        scanner->last_pid = sample.pid;
    } else if (record->type < PERFDATA_FIRST_TOOL_RECORD) {
        return take_sideband(scanner, record);
    } else if (record->type == PERFDATA_FINISHED_ROUND) {
        scanner->in_round = false;
    } else if (record->type == PERFDATA_TIME_CONV) {
        scan->conversion = time_conversion_parse(record);
    }
    return NULL;
}

bool scan_open(struct scan *scan, const struct scan_options *options, struct warnings *warnings,
               struct error *error)
{
    *scan = (struct scan){
        .first_time = UINT64_MAX, .first_sample_time = UINT64_MAX, .is_monotonic = true};
    struct scanner scanner = {.scan = scan, .options = options, .last_pid = UNKNOWN_TASK};
    if (options->opened)
        scan->recording = *options->opened;
    if ((!options->opened &&
         !recording_open(&scan->recording, options->path, options->input_flags, warnings, error)) ||
        !recording_survey(&scan->recording, take_record, &scanner, warnings, error))
        return false;
    processes_finish(&scan->processes);
    counts_by_event(scan);
    scan->lost_count = max_u64(scanner.lost[0], scanner.lost[1]);
    scan->first_time = min_u64(scan->first_time, scan->last_time);
    scan->first_sample_time = min_u64(scan->first_sample_time, scan->last_time);
    scan->has_times = recording_has_times(&scan->recording);
    scan->has_hardware_trace = scan->recording.trace_positions.count;
    ARRAY_FOR_EACH(event, &scan->recording.events.list) {
        scan->is_monotonic &= event->monotonic;
        scan->has_copied_stacks |= (event->sample_type & PERFDATA_SAMPLE_STACK_USER) != 0;
        scan->has_hardware_trace |= (event->sample_type & PERFDATA_SAMPLE_AUX) != 0;
    }
    return true;
}

void scan_close(struct scan *scan)
{
    recording_close(&scan->recording);
    processes_free(&scan->processes);
    number_map_free(&scan->deferred_chains);
    free(scan->samples_by_event.items);
    free(scan->markers.items);
    free(scan->round_positions.items);
    free(scan->round_times.items);
    free(scan->slice_times.items);
}

/*
 * Readers sort by time, but after each round they release what is no newer than the round before.
 * So a record belongs at the start of the first round that reaches its time.
 */
uint64_t scan_position_for(const struct scan *scan, uint64_t time)
{
    const struct recording *recording = &scan->recording;
    /* Time 1 is "just after the beginning", and no record's position. */
    if (!scan->has_times)
        return min_u64(max_u64(time > 1 ? time : 0, recording->first_kernel_record),
                       recording->end);
    size_t round =
        count_up_to(scan->round_times.items, scan->round_times.count, saturating_subtract(time, 1));
    return round < scan->round_positions.count ? scan->round_positions.items[round]
                                               : recording->end;
}
