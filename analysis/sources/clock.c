#include "analysis/sources/clock.h"

#include "perfdata/event_names.h"

/* A runtime may round its times, or take them from the coarse clock. */
#define ROUNDING (10 * MILLISECOND)
/* Between mapping the marker and stamping the header, on a busy machine. */
#define START_UP (500 * MILLISECOND)
/* The sampler dates a process from its own start, and libraries' constructors run before that. */
#define BEFORE_THE_SAMPLER (60 * SECOND)
/* A recording may stop shortly before the first function is logged. */
#define AFTER_THE_END (2 * SECOND)
/* No runtime waits an hour for its first function, even counted in ticks of a fast counter. */
#define LONGEST_WAIT (5 * SECOND * 3600)
/* In nanoseconds, this is the year 2001, or an uptime of 31 years. */
#define EARLIEST_DATE (UINT64_C(1000000000) * SECOND)
#define DAY (24 * 3600 * SECOND)
#define NANOSECONDS_PER_MICROSECOND 1000u

const char *const clock_kind_names[] = {
    [CLOCK_KIND_SAME] = "same",
    [CLOCK_KIND_CONVERTED] = "converted",
    [CLOCK_KIND_ESTIMATED] = "estimated",
    [CLOCK_KIND_NONE] = "none",
};

struct dump_times dump_times_of(const struct dump *dump)
{
    struct dump_times times = {.first = UINT64_MAX};
    ARRAY_FOR_EACH(load, &dump->loads) {
        times.first = min_u64(times.first, load->time ? load->time : UINT64_MAX);
        times.last = max_u64(times.last, load->time);
    }
    ARRAY_FOR_EACH(move, &dump->moves) {
        times.first = min_u64(times.first, move->time ? move->time : UINT64_MAX);
        times.last = max_u64(times.last, move->time);
    }
    times.first = min_u64(times.first, times.last);
    return times;
}

bool dump_header_time_is_usable(const struct dump *dump, struct dump_times times)
{
    uint64_t stamp = dump->header.timestamp;
    return stamp && stamp <= times.first && times.first - stamp < min_u64(LONGEST_WAIT, stamp);
}

uint64_t clock_convert(const struct dump_clock *clock, uint64_t dump_time)
{
    switch (clock->kind) {
    case CLOCK_KIND_SAME:
        return min_u64(dump_time, END_OF_TIME);
    case CLOCK_KIND_CONVERTED:
        return min_u64(time_conversion_apply(&clock->conversion, dump_time), END_OF_TIME);
    case CLOCK_KIND_ESTIMATED: {
        double time = clock->time + (double)(int64_t)(dump_time - clock->dump_time) * clock->slope;
        return time > 0 ? (time < (double)INT64_MAX ? (uint64_t)time : END_OF_TIME) : 0;
    }
    default:
        return 0;
    }
}

/* If so, nothing wrote its dump after the recording. Other threads can outlive the main one. */
static bool ended_in_recording(const struct process *process)
{
    return process->exit != UINT64_MAX && !process->forks.count;
}

static uint64_t earliest_logging(const struct scan *scan, const struct process *process,
                                 bool is_recorded_file)
{
    /* A forked child may repeat its parent's records. */
    while (process->parent != NO_INDEX)
        process = &scan->processes.list.items[process->parent];
    bool may_be_older = is_recorded_file &&
                        event_has_states(scan->recording.events.list.items, scan->recording.swap);
    /* Soon after boot, a clock that counts from the process's start must still look wrong. */
    uint64_t slack = may_be_older ? min_u64(BEFORE_THE_SAMPLER, process->birth / 10) : 0;
    return saturating_subtract(process->birth, ROUNDING + slack);
}

/* Whether, on this clock, the dump was begun soon enough to be the process's. */
static bool begins_in_time(const struct dump_clock *clock, const struct scan *scan,
                           const struct process *process, uint64_t marker_time,
                           const struct dump *dump, struct dump_times times)
{
    if (marker_time && dump_header_time_is_usable(dump, times) &&
        clock_convert(clock, dump->header.timestamp) > saturating_add(marker_time, START_UP))
        return false;
    uint64_t end = min_u64(process->end, scan->last_time);
    return clock_convert(clock, times.first) <=
           saturating_add(end, ended_in_recording(process) ? ROUNDING : AFTER_THE_END);
}

struct dump_clock clock_choose(const struct scan *scan, const struct process *process,
                               uint64_t marker_time, const struct dump *dump,
                               struct dump_times times, bool is_recorded_file)
{
    if (!scan->has_times || (!times.last && dump->loads.count))
        return (struct dump_clock){.kind = CLOCK_KIND_NONE};
    bool says_ticks = dump_counts_ticks(dump);
    const struct dump_clock readings[] = {
        {.kind = CLOCK_KIND_SAME, .flag_lies = says_ticks},
        {.kind = CLOCK_KIND_CONVERTED, .flag_lies = !says_ticks, .conversion = scan->conversion},
    };
    const bool available[] = {scan->is_monotonic, scan->conversion.multiplier != 0};
    if (!times.last)
        return (struct dump_clock){.kind = CLOCK_KIND_SAME};
    for (size_t attempt = 0; attempt < LENGTH_OF(readings); attempt++) {
        size_t reading = attempt ^ says_ticks;
        if (available[reading] &&
            clock_convert(&readings[reading], times.last) >=
                earliest_logging(scan, process, is_recorded_file) &&
            begins_in_time(&readings[reading], scan, process, marker_time, dump, times))
            return readings[reading];
    }
    return (struct dump_clock){.kind = CLOCK_KIND_ESTIMATED, .contradicted = available[says_ticks]};
}

/* The longest that the process can have been writing its dump, or UINT64_MAX. */
static uint64_t time_to_write(const struct scan *scan, const struct process *process)
{
    return process->birth && process->parent == NO_INDEX && ended_in_recording(process)
               ? saturating_subtract(min_u64(process->end, scan->last_time), process->birth)
               : UINT64_MAX;
}

/* Whether a date lies between the process's birth and the recording's end; false if unknown. */
static bool is_date_in_run(const struct scan *scan, const struct process *process, uint64_t date)
{
    uint64_t birth =
        recorded_wall_time(&scan->recording, max_u64(process->birth, scan->first_time));
    uint64_t end = recorded_wall_time(&scan->recording, min_u64(process->end, scan->last_time));
    return birth && saturating_add(date, ROUNDING) >= birth &&
           date <= saturating_add(end, ROUNDING);
}

/* Whether something shows that the dump keeps another clock, rather than being of another run. */
static bool shows_another_clock(const struct scan *scan, const struct process *process,
                                const struct dump *dump, struct dump_times times)
{
    if (is_date_in_run(scan, process, date_of(dump->status.st_mtim)))
        return true;
    if (dump_counts_ticks(dump))
        return false;
    if (times.first >= EARLIEST_DATE)
        return !recorded_wall_time(&scan->recording, scan->last_time) || !process->birth ||
               is_date_in_run(scan, process, times.first);
    uint64_t recorded =
        saturating_subtract(scan->last_time, max_u64(process->birth, scan->first_time));
    bool counts_from_its_start = times.first < SECOND;
    bool counts_microseconds =
        times.first >= process->birth / 1000 && times.first <= scan->last_time / 1000;
    bool counts_ticks =
        times.first > saturating_add(scan->last_time, DAY) && times.last - times.first > recorded;
    return !dump_is_from_v8(dump) && (counts_from_its_start || counts_microseconds || counts_ticks);
}

/* V8 dates its header. Only files that were never copied are sure to share a wall clock. */
static bool was_overwritten(const struct scan *scan, struct run_dates dates,
                            const struct process *process, const struct dump *dump)
{
    if (!scan->recording.files.count || !S_ISREG(scan->recording.files.items->st_mode))
        return false;
    uint64_t latest = dates.written + SECOND;
    return (dump_is_from_v8(dump) &&
            dump->header.timestamp > latest / NANOSECONDS_PER_MICROSECOND) ||
           (ended_in_recording(process) && date_of(dump->status.st_mtim) > latest);
}

/* For a recording of this boot that is not on the monotonic clock. */
static bool lies_outside_dates(const struct scan *scan, struct run_dates dates,
                               const struct process *process, const struct dump *dump,
                               struct dump_times times, bool is_recorded_file)
{
    /* The recorded file cannot be from before, and a process that was attached to is older. */
    uint64_t begun = is_recorded_file || !process->birth ? 0 : dates.begun;
    uint64_t written = date_of(dump->status.st_mtim);
    uint64_t end = dates.written + (ended_in_recording(process) ? ROUNDING : AFTER_THE_END);
    if (written <= end)
        return written + ROUNDING < begun;
    return (saturating_add(dates.boot, times.first) > end ||
            saturating_add(dates.boot, times.last) < begun) &&
           !dump_counts_ticks(dump) && !shows_another_clock(scan, process, dump, times);
}

const char *clock_sign_of_another_run(const struct scan *scan, struct run_dates dates,
                                      const struct process *process, const struct dump *dump,
                                      struct dump_times times, const struct dump_clock *clock,
                                      bool is_recorded_file)
{
    if (clock->kind != CLOCK_KIND_ESTIMATED)
        return NULL;
    if (clock->contradicted)
        return shows_another_clock(scan, process, dump, times)
                   ? NULL
                   : "its times lie outside the process's life";
    uint64_t life = time_to_write(scan, process);
    if (dump_is_from_v8(dump) &&
        times.last - times.first > saturating_add(life, life / 100 + ROUNDING))
        return "its times span more than the process's life";
    if (dates.boot && recorded_under_this_kernel(&scan->recording) &&
        lies_outside_dates(scan, dates, process, dump, times, is_recorded_file))
        return "it was written before or after the recording was made";
    return is_recorded_file && was_overwritten(scan, dates, process, dump)
               ? "it was written anew after the recording was made"
               : NULL;
}
