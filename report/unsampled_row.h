/* The CPU time that a recording says it lacks, as a process of its own with one function. */
#ifndef REPORT_UNSAMPLED_ROW_H
#define REPORT_UNSAMPLED_ROW_H

#include "report/report.h"

/* After the samples. It belongs to no thread, so a choice of samples leaves it out. */
void add_unsampled_row(struct report *report, const struct sample_choice *choice);

#endif
