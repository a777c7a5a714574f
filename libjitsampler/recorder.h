/* A thread for each sampler, which moves its samples to the file and watches the mappings. */
#ifndef LIBJITSAMPLER_RECORDER_H
#define LIBJITSAMPLER_RECORDER_H

#include "libjitsampler/jitsampler.h"

struct jsmp_recorder;

/* Sets `sampler->recorder`. The file is readable when this returns. Needs the lifecycle lock. */
int jsmp_recorder_start(jitsampler *sampler, const struct jitsampler_options *options);
/* Allocates nothing. */
int jsmp_recorder_flush(struct jsmp_recorder *recorder);
/* Writes what is left, and frees the recorder. */
int jsmp_recorder_stop(struct jsmp_recorder *recorder);

#endif
