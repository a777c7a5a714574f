/* Keeps a run's perf maps with its raw recording, since /tmp does not. */
#ifndef RECORD_PERF_MAPS_H
#define RECORD_PERF_MAPS_H

#include "record/request.h"
#include "record/workspace.h"

/*
 * Copies each in, under the pid that the recording has. An original that the user asked for stays,
 * for other tools.
 */
void gather_perf_maps(const struct workspace *workspace, const struct record_request *request);

#endif
