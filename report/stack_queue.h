/* Named stacks, waiting to join a profile's tree. Joining reads no function, name or place. */
#ifndef REPORT_STACK_QUEUE_H
#define REPORT_STACK_QUEUE_H

#include "report/profile.h"

struct queued_stack {
    struct cost cost;
    int64_t time;
    uint32_t thread;
    uint32_t root;  /* the location of its process */
    uint32_t depth; /* 0 only adds the root */
};

/* All zeros is an empty queue. */
struct stack_queue {
    ARRAY(struct queued_stack) stacks;
    location_list locations; /* each stack's in turn, from its leaf outwards */
};

/* Empties the queue. `keeps_samples` also adds a timed sample for each stack. */
void stack_queue_drain(struct stack_queue *queue, struct profile *profile, bool keeps_samples);
void stack_queue_free(struct stack_queue *queue);

#endif
