/*
 * A file that `jitdump record` keeps locked while it wants samples. The lock ends however `record`
 * does. Touching the file, which takes no room, tells `record` that the disk was full.
 */
#ifndef LIBJITSAMPLER_PRELOAD_LEASE_H
#define LIBJITSAMPLER_PRELOAD_LEASE_H

#include <stdbool.h>

/* With NULL, sampling lasts as long as the process. */
void lease_follow(const char *path);
bool lease_has_ended(void);

#endif
