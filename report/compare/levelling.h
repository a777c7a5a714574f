/* Two recorders may see different parts of one run. Only what both saw can be compared. */
#ifndef REPORT_COMPARE_LEVELLING_H
#define REPORT_COMPARE_LEVELLING_H

#include "report/compare/candidate.h"
#include "report/report.h"

/* All zeros to begin with. Free it with levelling_free(). */
struct levelling {
    ARRAY(char *) notes; /* sentences that say what was left out, or what to bear in mind */
    bool lacks_callers;
};

/* False if a rebuild took source maps from one run, so that both must be read again without any. */
bool level_source_maps(struct levelling *levelling, const struct report reports[SIDE_COUNT],
                       bool can_read_again);
/* Changes the stacks of their profiles. Fails, and says why, if they cannot be compared. */
bool level_reports(struct levelling *levelling, struct report reports[SIDE_COUNT],
                   const struct sample_choice *choice, struct error *error);
void levelling_free(struct levelling *levelling);

#endif
