/* What /proc says about this process's threads. */
#ifndef LIBJITSAMPLER_LINUX_PROCESS_H
#define LIBJITSAMPLER_LINUX_PROCESS_H

#include <stdbool.h>
#include <stdint.h>

/* For the ticker: whether the thread has a CPU or waits for one. True if there is no telling. */
bool jsmp_is_runnable(uint32_t thread_id);

#endif
