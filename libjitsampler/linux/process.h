/* What /proc says about this process's threads. */
#ifndef LIBJITSAMPLER_LINUX_PROCESS_H
#define LIBJITSAMPLER_LINUX_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

/* For a worker: whether the thread is on a CPU or waiting for one. True if there is no telling. */
bool jsmp_is_runnable(uint32_t thread_id);

#endif
