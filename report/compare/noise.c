#include "report/compare/noise.h"

#include <math.h>

/* The whole is one question, asked in one direction: chance passes this once in twenty times. */
#define DEVIATIONS_FOR_WHOLE 1.645
/* There are hundreds of functions, and chance passes this for one in 370. */
#define DEVIATIONS_FOR_PART 3.0

/*
 * Each period is what one sample stands for. With equal costs, each sample falls to one run or the
 * other by their rates, and the difference has a variance of samples * before * after. One more
 * sample allows for the steps of small counts.
 */
static double sampling_noise(double deviations, const struct cost *costs, double before,
                             double after, double more_variance)
{
    double samples = (double)costs[BEFORE].samples + (double)costs[AFTER].samples;
    return deviations * sqrt(samples * before * after + more_variance) + fmax(before, after);
}

static double mean_period(struct cost cost)
{
    return (double)cost.period / (double)max_u64(cost.samples, 1);
}

static struct difference difference_of(const struct cost *costs, const struct cost *wholes,
                                       double deviations, double more_variance)
{
    double periods[SIDE_COUNT];
    for (int side = 0; side < SIDE_COUNT; side++)
        periods[side] = fmax(mean_period(costs[side]), mean_period(wholes[side]));
    return (struct difference){
        .costs = {costs[BEFORE], costs[AFTER]},
        .change = (double)costs[AFTER].period - (double)costs[BEFORE].period,
        .noise = sampling_noise(deviations, costs, periods[BEFORE], periods[AFTER], more_variance),
    };
}

struct difference difference_of_wholes(struct cost before, struct cost after)
{
    const struct cost costs[SIDE_COUNT] = {before, after};
    return difference_of(costs, costs, DEVIATIONS_FOR_WHOLE, 0);
}

struct difference difference_of_parts(const struct cost costs[SIDE_COUNT],
                                      const struct difference *whole, double more_variance)
{
    return difference_of(costs, whole->costs, DEVIATIONS_FOR_PART, more_variance);
}

bool is_within_noise(const struct difference *difference)
{
    return fabs(difference->change) <= difference->noise;
}

double change_percent(const struct difference *difference)
{
    uint64_t before = difference->costs[BEFORE].period;
    return before ? 100 * difference->change / (double)before : INFINITY;
}

bool whole_exceeds(const struct difference *whole, double percent)
{
    const struct cost *costs = whole->costs;
    double allowed = 1 + percent / 100;
    return (double)costs[AFTER].period - allowed * (double)costs[BEFORE].period >
           sampling_noise(DEVIATIONS_FOR_WHOLE, costs, allowed * mean_period(costs[BEFORE]),
                          mean_period(costs[AFTER]), 0);
}
