/* Keeps a run's perf maps with its raw recording, since /tmp does not. */
#ifndef RECORD_PERF_MAPS_H
#define RECORD_PERF_MAPS_H

#include "record/workspace.h"

/* Copies each in, under the pid that the recording has. The originals stay, for other tools. */
void copy_perf_maps(const struct workspace *workspace);

#endif
