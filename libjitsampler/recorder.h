/* A thread for each sampler, which moves its samples to the file and watches the mappings. */
#ifndef LIBJITSAMPLER_RECORDER_H
#define LIBJITSAMPLER_RECORDER_H

#include <stdbool.h>
#include <stdint.h>

#include "libjitsampler/jitsampler.h"

struct jsmp_recorder;

/* Whoever had the process sampled from outside. These are called on the recorder's thread. */
struct jsmp_supervisor {
    bool (*begin)(void);                /* false: nothing is recorded */
    bool (*wants_more)(void);           /* false: sampling ends, and flushing gives -ECANCELED */
    void (*note_thread)(uint32_t id);   /* one that is sampled, other than the first */
    void (*note_storing)(uint64_t age); /* of the samples that are older than this */
    void (*note_lack_of_room)(void);
    void (*end)(void);
};
extern const struct jsmp_supervisor *jsmp_supervisor; /* or NULL */

/* Sets `sampler->recorder`. The file is readable when this returns. Needs the lifecycle lock. */
int jsmp_recorder_start(jitsampler *sampler, const struct jitsampler_options *options);
/* Allocates nothing. */
int jsmp_recorder_flush(struct jsmp_recorder *recorder);
/* Writes what is left, and frees the recorder. */
int jsmp_recorder_stop(struct jsmp_recorder *recorder);

#endif
