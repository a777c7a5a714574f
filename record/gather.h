/* Collects what the runtimes of a finished run have left in other places. */
#ifndef RECORD_GATHER_H
#define RECORD_GATHER_H

#include "analysis/scan.h"
#include "record/workspace.h"

/*
 * Moves in the dumps of guests, and those that the collector did not catch. One that is
 * older than the run, still in use or someone else's stays where it is, and is found there.
 * `scan` is NULL if the recording cannot be read.
 */
void gather_dumps(struct workspace *workspace, const struct scan *scan);

#endif
