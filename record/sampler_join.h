/* Adds to a recording of the sampler, whose layout libjitsampler/recording.h describes. */
#ifndef RECORD_SAMPLER_JOIN_H
#define RECORD_SAMPLER_JOIN_H

#include "base/buffer.h"

/* Adds the records of `guest` to `own`, which may be empty, and stays readable after a failure. */
bool sampler_join(int own, int guest);
/* The same for whole records in the layout of `own`, which must not be empty. */
bool sampler_append(int own, const struct buffer *records);

#endif
