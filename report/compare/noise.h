/* How much of a change in cost is explained by sampling. */
#ifndef REPORT_COMPARE_NOISE_H
#define REPORT_COMPARE_NOISE_H

#include "report/compare/candidate.h"
#include "report/profile.h"

/* Amounts are in the unit of a period. */
struct difference {
    struct cost costs[SIDE_COUNT];
    double change;
    double noise; /* sampling explains a change up to this */
};

struct difference difference_of_wholes(struct cost before, struct cost after);
/* `more_variance` is for samples that came together, and not each by its own chance. */
struct difference difference_of_parts(const struct cost costs[SIDE_COUNT],
                                      const struct difference *whole, double more_variance);

bool is_within_noise(const struct difference *difference);
/* Not finite if there was no cost before. */
double change_percent(const struct difference *difference);
/* Whether it grew by more than this, and the excess is more than noise. */
bool whole_exceeds(const struct difference *whole, double percent);

#endif
