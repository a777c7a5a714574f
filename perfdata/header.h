/* Reads what a recording's first file says before and after its records. */
#ifndef PERFDATA_HEADER_H
#define PERFDATA_HEADER_H

#include "perfdata/recording.h"

/* Fills in the form, events and features, and narrows `part` from `input` to its records. */
bool header_read(struct recording *recording, const struct input *input,
                 struct recording_part *part, struct error *error);

#endif
