/* Adds to the raw recording what the collector saw, and the kernel does not report. */
#ifndef RECORD_RAW_UNMAPPINGS_H
#define RECORD_RAW_UNMAPPINGS_H

#include "base/error.h"
#include "base/number_map.h"
#include "record/workspace.h"

/*
 * Ends the names in memory that was unmapped and used for code again, and in processes that could
 * log no more. `silenced` gets the pid of each of those as a key. Removes the notes of both.
 */
bool unmappings_add(const struct workspace *workspace, struct number_map *silenced,
                    struct error *error);

#endif
