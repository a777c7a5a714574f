/* Joins two recordings of the sampler, whose layout libjitsampler/recording.h describes. */
#ifndef RECORD_SAMPLER_JOIN_H
#define RECORD_SAMPLER_JOIN_H

#include <stdbool.h>

/* Adds the records of `guest` to `own`, which may be empty, and stays readable after a failure. */
bool sampler_join(int own, int guest);

#endif
