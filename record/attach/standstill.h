/* Holds a running process's threads still, for as long as it takes to look and act. */
#ifndef RECORD_ATTACH_STANDSTILL_H
#define RECORD_ATTACH_STANDSTILL_H

#include "record/attach/running.h"

#define LARGEST_JOB_RESULT 200

enum held_threads {
    MAIN_THREAD,
    ALL_THREADS,
};

/*
 * Runs `job` in a fork, and returns its result, which is from 0 to LARGEST_JOB_RESULT; or -1. The
 * threads go on when the fork ends, however it does.
 */
int standstill_run(const struct running *process, enum held_threads which,
                   int (*job)(const void *context), const void *context, struct error *error);

#endif
