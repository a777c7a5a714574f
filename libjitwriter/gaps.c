#include "libjitwriter/gaps.h"

#include <stdlib.h>

#include "libjitwriter/writer.h"

#define MOST_LISTED_GAPS (256u * 1024)
#define GAPS_IN_A_WRITE 16u

void jitw_note_code(struct jitw_gaps *gaps, uintptr_t address, size_t size)
{
    if (!gaps->code_end || address < gaps->code_start)
        gaps->code_start = address;
    if ((uint64_t)address + size > gaps->code_end)
        gaps->code_end = (uint64_t)address + size;
}

void jitw_store_outline(struct jitwriter *writer)
{
    struct jitdump_gap_range *outline = writer->gaps.outline;
    for (size_t i = 0; i < JITW_OUTLINE_RANGES && outline[i].size; i++)
        outline[i].time = jitw_after_fork(writer, outline[i].time);
    struct jitw_span bytes = {outline, sizeof writer->gaps.outline};
    if (writer->store.file.path && jitw_file_regain(&writer->store.file) == 0)
        jitw_file_write(&writer->store.file, JITW_OUTLINE_OFFSET, &bytes, 1);
}

static struct jitdump_gap_range join_ranges(struct jitdump_gap_range a, struct jitdump_gap_range b)
{
    uint64_t start = a.address < b.address ? a.address : b.address;
    uint64_t end =
        a.address + a.size > b.address + b.size ? a.address + a.size : b.address + b.size;
    return (struct jitdump_gap_range){a.time < b.time ? a.time : b.time, start, end - start};
}

/* Of the outline's ranges and the new one, joins the two that lie closest. False if it was in. */
static bool widen_outline(struct jitdump_gap_range *outline, struct jitdump_gap_range gap)
{
    struct jitdump_gap_range all[JITW_OUTLINE_RANGES + 1];
    for (size_t i = 0; i < JITW_OUTLINE_RANGES; i++) {
        if (!outline[i].size) {
            outline[i] = gap;
            return true;
        }
        all[i] = join_ranges(outline[i], gap);
        if (all[i].size == outline[i].size && all[i].time == outline[i].time)
            return false;
        all[i] = outline[i];
    }
    all[JITW_OUTLINE_RANGES] = gap;
    size_t kept = 0, joined = 1;
    uint64_t least = UINT64_MAX;
    for (size_t i = 0; i < JITW_OUTLINE_RANGES; i++) {
        for (size_t j = i + 1; j <= JITW_OUTLINE_RANGES; j++) {
            uint64_t rest = join_ranges(all[i], all[j]).size - all[i].size;
            uint64_t between = rest > all[j].size ? rest - all[j].size : 0;
            if (between < least) {
                least = between;
                kept = i;
                joined = j;
            }
        }
    }
    all[kept] = join_ranges(all[kept], all[joined]);
    all[joined] = gap;
    memcpy(outline, all, JITW_OUTLINE_RANGES * sizeof *all);
    return true;
}

static bool list_gap(struct jitw_gaps *gaps, struct jitdump_gap_range gap)
{
    if (gaps->count == gaps->capacity) {
        size_t capacity = gaps->capacity ? 2 * gaps->capacity : GAPS_IN_A_WRITE;
        void *list =
            capacity > MOST_LISTED_GAPS ? NULL : realloc(gaps->list, capacity * sizeof gap);
        if (!list)
            return false;
        gaps->list = list;
        gaps->capacity = capacity;
    }
    gaps->list[gaps->count++] = gap;
    return true;
}

bool jitw_may_cover_code(const struct jitw_gaps *gaps, uintptr_t address, size_t size)
{
    return address && size && size <= UINTPTR_MAX - address && address < gaps->code_end &&
           address + size > gaps->code_start;
}

void jitw_add_gap(struct jitwriter *writer, struct jitdump_gap_range gap)
{
    struct jitw_gaps *gaps = &writer->gaps;
    if (!gaps->unlisted_since && !list_gap(gaps, gap))
        gaps->unlisted_since = gap.time;
    if (widen_outline(gaps->outline, gap))
        jitw_store_outline(writer);
}

/* `time` replaces the ranges' own, unless it is 0. */
static int log_ranges(struct jitwriter *writer, const struct jitdump_gap_range *ranges,
                      size_t count, uint64_t time)
{
    struct jitdump_gap records[GAPS_IN_A_WRITE];
    size_t used = 0;
    for (; used < count && ranges[used].size; used++) {
        records[used] = (struct jitdump_gap){jitw_extension(JITDUMP_SUBTYPE_GAP, sizeof *records),
                                             ranges[used].address, ranges[used].size};
        records[used].extension.record.timestamp =
            jitw_after_fork(writer, time ? time : ranges[used].time);
    }
    return jitw_store_add(&writer->store, (struct jitw_span){records, used * sizeof *records},
                          JITW_NO_CODE);
}

int jitw_log_gaps(struct jitwriter *writer)
{
    struct jitw_gaps *gaps = &writer->gaps;
    if (!jitw_gaps_wait(gaps) || !writer->store.file.path)
        return 0;
    int error = 0;
    while (!error && gaps->logged < gaps->count) {
        size_t left = gaps->count - gaps->logged;
        size_t count = left < GAPS_IN_A_WRITE ? left : GAPS_IN_A_WRITE;
        error = log_ranges(writer, gaps->list + gaps->logged, count, 0);
        gaps->logged += error ? 0 : count;
    }
    /* The second time is for the moves that have waited, over which an unlisted gap may lie. */
    const uint64_t times[] = {gaps->unlisted_since, jitw_now(writer)};
    for (size_t i = 0; !error && gaps->unlisted_since && i < 2; i++)
        error = log_ranges(writer, gaps->outline, JITW_OUTLINE_RANGES, times[i]);
    if (error)
        return error;
    free(gaps->list);
    *gaps = (struct jitw_gaps){.code_start = gaps->code_start, .code_end = gaps->code_end};
    jitw_store_outline(writer);
    return 0;
}
