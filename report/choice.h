/* Applies the user's choice of event, processes, threads, VM states and time. */
#ifndef REPORT_CHOICE_H
#define REPORT_CHOICE_H

#include "analysis/scan.h"
#include "report/options.h"
#include "report/profile.h"

/* Each error lists what the recording has instead. */
bool choice_find_event(const struct sample_choice *choice, const struct scan *scan, uint32_t *event,
                       struct error *error);
bool choice_takes(const struct sample_choice *choice, const struct profile *profile,
                  const struct thread *thread);
static inline bool choice_takes_time(const struct sample_choice *choice, int64_t time)
{
    return !choice->has_time || (choice->from <= time && time < choice->until);
}

/* Says why no sample was taken from any of the profile's threads. */
void choice_describe_miss(const struct sample_choice *choice, const struct profile *profile,
                          const char *file, struct error *error);

#endif
