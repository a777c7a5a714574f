/* Gives a waiting thread's sample more weight where it lies in the file, which takes no room. */
#ifndef LIBJITSAMPLER_LONG_WAITS_H
#define LIBJITSAMPLER_LONG_WAITS_H

#include "libjitsampler/system.h"

#define WAIT_BUCKETS 256u

struct jsmp_long_waits {
    struct jsmp_file *file;
    uint64_t position; /* in the file, of the next record */
    struct jsmp_last_wait *by_thread[WAIT_BUCKETS];
};

/* Takes each record of the ring, in order, once the file has it. */
void jsmp_long_waits_follow(void *long_waits, const void *record, size_t size);
void jsmp_long_waits_free(struct jsmp_long_waits *waits);

#endif
