/* Collects what the runtimes of a finished run have left in other places. */
#ifndef RECORD_GATHER_H
#define RECORD_GATHER_H

#include "analysis/scan.h"
#include "record/workspace.h"

/* Copies a file in, to a subfolder if its name is taken. */
void gather_copy(const struct workspace *workspace, int fd, const char *name);
void gather_from_guests(struct workspace *workspace);
/*
 * Moves in the dumps that the collector did not catch. One that is
 * older than the run, still in use or someone else's stays where it is, and is found there.
 */
void gather_dumps(const struct workspace *workspace, const struct scan *scan);

#endif
