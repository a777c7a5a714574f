/*
 * The first pass over a recording. It checks the framing, decompresses, takes in the attributes
 * and features of the pipe format, and finds where an unfinished recording ends.
 */
#ifndef PERFDATA_SURVEY_H
#define PERFDATA_SURVEY_H

#include "perfdata/walk.h"

/* Returns NULL, or what is wrong with the record. At least one event is known by then. */
typedef const char *record_visitor(void *context, const struct record *record);

bool recording_survey(struct recording *recording, record_visitor *visit, void *context,
                      struct warnings *warnings, struct error *error);

#endif
