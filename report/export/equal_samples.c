#include "report/export/equal_samples.h"

#include "base/number_map.h"
#include "base/sort.h"

#define PIECES_OF_MEDIAN 4u
#define SPARE_PIECES 1000000u /* beyond twice the samples, for long waits */

uint64_t equal_samples_size(const struct profile *profile)
{
    size_t count = profile->samples.count;
    if (!count)
        return UINT64_MAX;
    struct keyed *periods = memory_resize(NULL, count, sizeof *periods);
    /* Each is divided first, as a damaged recording's periods can overflow their sum. */
    uint64_t most_pieces = 2 * (uint64_t)count + SPARE_PIECES;
    uint64_t size = profile->total.period / most_pieces + 1;
    uint64_t parts = 0;
    for (size_t i = 0; i < count; i++) {
        periods[i] = (struct keyed){.key = profile->samples.items[i].period};
        parts += periods[i].key / most_pieces;
    }
    size = max_u64(size, parts);
    sort_keyed(periods, count);
    size = max_u64(size, max_u64(periods[0].key, periods[count / 2].key / PIECES_OF_MEDIAN));
    free(periods);
    return size;
}

/* Adds each light sample to the last one with its stack, until that weighs as much as a piece. */
static timed_samples join_light(const timed_samples *samples, uint64_t size)
{
    timed_samples joined = {0};
    ARRAY_RESERVE(&joined, samples->count);
    struct number_map unfilled = {0}; /* by stack: one more than an index */
    ARRAY_FOR_EACH(sample, samples) {
        uint64_t *open = sample->period < size ? number_map_at(&unfilled, sample->stack, 0) : NULL;
        if (open && *open && joined.items[*open - 1].period < size) {
            joined.items[*open - 1].period += sample->period;
            continue;
        }
        *ARRAY_PUSH(&joined) = *sample;
        if (open)
            *open = joined.count;
    }
    number_map_free(&unfilled);
    return joined;
}

void equal_samples_cut(const timed_samples *samples, uint64_t size, int64_t until,
                       timed_samples *pieces)
{
    timed_samples joined = join_light(samples, size == UINT64_MAX ? 0 : size);
    double owed = 0; /* what rounding has left over goes to the next sample */
    ARRAY_FOR_EACH(sample, &joined) {
        double wanted = (double)sample->period / (double)size + owed;
        uint64_t count = wanted < 1.5 ? 1 : (uint64_t)(wanted + 0.5);
        owed = wanted > 0.5 ? wanted - (double)count : 0;
        int64_t next = sample == ARRAY_LAST(&joined) ? until : sample[1].time;
        uint64_t gap = next > sample->time ? (uint64_t)next - (uint64_t)sample->time : 0;
        uint64_t step = min_u64(gap, sample->period) / count;
        for (uint64_t i = 0; i < count; i++)
            *ARRAY_PUSH(pieces) = (struct timed_sample){
                .time = (int64_t)((uint64_t)sample->time + i * step),
                .period = sample->period / count + (i < sample->period % count),
                .stack = sample->stack,
            };
    }
    free(joined.items);
}
