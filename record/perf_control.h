/* The commands that a running perf takes through its --control socket. */
#ifndef RECORD_PERF_CONTROL_H
#define RECORD_PERF_CONTROL_H

#include <stdbool.h>

/* Whether it was acknowledged. `patience` is in milliseconds, or -1. */
bool perf_ask(int control, const char *command, int patience);

#endif
