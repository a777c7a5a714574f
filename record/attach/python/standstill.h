/* Holds all the threads of a running process still, for as long as it takes to change its memory.
 */
#ifndef RECORD_ATTACH_PYTHON_STANDSTILL_H
#define RECORD_ATTACH_PYTHON_STANDSTILL_H

#include "record/attach/running.h"

#define LARGEST_JOB_RESULT 200

/*
 * Runs `job` in a fork, and returns its result, which is from 0 to LARGEST_JOB_RESULT; or -1. The
 * threads go on when the fork ends, however it does.
 */
int standstill_run(const struct running *process, int (*job)(const void *context),
                   const void *context, struct error *error);

#endif
