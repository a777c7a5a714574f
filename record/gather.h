/* Collects what the runtimes of a finished run have left in other places. */
#ifndef RECORD_GATHER_H
#define RECORD_GATHER_H

#include "analysis/scan.h"
#include "record/workspace.h"

void gather_from_guests(struct workspace *workspace);
/*
 * Moves in the dumps that the collector did not catch. One that is
 * older than the run, still in use or someone else's stays where it is, and is found there.
 */
void gather_dumps(const struct workspace *workspace, const struct scan *scan);

#endif
