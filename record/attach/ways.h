/* The table of ways in, and which of them fits a process. */
#ifndef RECORD_ATTACH_WAYS_H
#define RECORD_ATTACH_WAYS_H

#include "analysis/runtimes.h"
#include "record/attach/way_in.h"

/* These two give NULL if there is none. */
const struct runtime *runtime_of_running(const struct running *process);
const struct way_in *way_in_of(const struct runtime *runtime);

#endif
