/*
 * Finds a program that runs without the sampler, however it was started. The collector announces
 * most of them beforehand, but it cannot see a bare system call, or the inside of system().
 */
#ifndef RECORD_STANDBY_OUTSIDERS_H
#define RECORD_STANDBY_OUTSIDERS_H

#include <stdbool.h>

#include "record/deadline.h"

/* Begin with zeros, and the command. */
struct outsider_search {
    uint32_t command;
    struct deadline next;
};

/* Among the command and its descendants. It looks only often enough to take 2% of a CPU. */
bool outsider_is_running(struct outsider_search *search);

#endif
