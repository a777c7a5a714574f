/* Waits that go past waits.c: those inside the C library, and system calls made in assembly. */
#ifndef LIBJITSAMPLER_PRELOAD_RAW_WAITS_H
#define LIBJITSAMPLER_PRELOAD_RAW_WAITS_H

#include "libjitsampler/core.h"

/* For the ticker, as its jsmp_find_fragile_wait. */
bool raw_wait_find(const jitsampler_thread *thread, struct jitsampler_registers *registers);

#endif
