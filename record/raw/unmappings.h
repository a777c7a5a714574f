/* Adds to the raw recording what the collector saw, and the kernel does not report. */
#ifndef RECORD_RAW_UNMAPPINGS_H
#define RECORD_RAW_UNMAPPINGS_H

#include "base/error.h"
#include "record/workspace.h"

/*
 * Ends the names in memory that was unmapped and used for code again, and in processes that could
 * log no more. `silenced` gets the pid of one of those, or 0. Removes the notes of both.
 */
bool unmappings_add(const struct workspace *workspace, uint64_t *silenced, struct error *error);

#endif
