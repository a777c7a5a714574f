/*
 * Finds a program that runs without the sampler, however it was started. The collector announces
 * most of them beforehand, but it cannot see a bare system call, or the inside of system().
 */
#ifndef RECORD_STANDBY_OUTSIDERS_H
#define RECORD_STANDBY_OUTSIDERS_H

#include <stdbool.h>

#include "base/array.h"
#include "record/deadline.h"

typedef ARRAY(uint32_t) pid_list;

/* Adds those among the command and its descendants. */
void outsiders_add(pid_list *found, uint32_t command);
/* Whether there is one. It looks only after `next`, which it moves on so as to take 2% of a CPU. */
bool outsider_is_running(uint32_t command, struct deadline *next);

#endif
