/* Adds to the raw recording what the collector saw, and the kernel does not report. */
#ifndef RECORD_RAW_UNMAPPINGS_H
#define RECORD_RAW_UNMAPPINGS_H

#include "base/error.h"
#include "record/workspace.h"

/* Ends the names in memory that was unmapped and used for code again. Removes the notes of that. */
bool unmappings_add(const struct workspace *workspace, struct error *error);

#endif
