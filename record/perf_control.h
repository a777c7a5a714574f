/* Waits for perf's answers: that it has started, and to commands on its --control socket. */
#ifndef RECORD_PERF_CONTROL_H
#define RECORD_PERF_CONTROL_H

#include <stdbool.h>
#include <sys/types.h>

/* Until `channel` can be read. `perf` leads a process group, which is killed if it is stuck. */
void perf_await_start(pid_t perf, int channel);

/* Whether it was acknowledged. `patience` is in milliseconds, or -1. */
bool perf_ask(int control, const char *command, int patience);
/* For each further line of one command. */
bool perf_await_answer(int control, int patience);
/*
 * A thread that is being made while an event is switched keeps the old state for its whole life,
 * since the kernel lists it only later. So each switch is made once more, after a pause.
 */
bool perf_repeat_switch(int control, const char *command);

#endif
