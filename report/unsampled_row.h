/* The CPU time that a recording says it lacks, as a process of its own with one function. */
#ifndef REPORT_UNSAMPLED_ROW_H
#define REPORT_UNSAMPLED_ROW_H

#include "report/report.h"

/* After the samples. It belongs to no thread, so a choice of samples leaves it out. */
void add_unsampled_row(struct report *report, const struct sample_choice *choice);
/* The same, even for an amount that is too small to tell of. */
void add_any_unsampled_row(struct report *report, const struct sample_choice *choice);

bool module_is_unsampled(const struct profile *profile, const struct module *module);

#endif
