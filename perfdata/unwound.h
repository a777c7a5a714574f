/* Writes samples and events again, with call chains in place of copied stacks. */
#ifndef PERFDATA_UNWOUND_H
#define PERFDATA_UNWOUND_H

#include "perfdata/sample.h"

enum unwinding {
    UNWIND_EVERY_SAMPLE, /* and no event has registers or stacks any more */
    UNWIND_SOME_SAMPLES, /* whose registers and stacks are empty from then on */
    /* Every sample, of two events that differ only in what perf adds to copy stacks. */
    UNWIND_INTO_FIRST_EVENT,
};

static inline bool unwound_gets_new_chains(uint64_t sample_type, enum unwinding which)
{
    return sample_type & PERFDATA_SAMPLE_STACK_USER || which == UNWIND_INTO_FIRST_EVENT;
}

/* Appends a sound sample without registers or stack, and with `chain` unless that is NULL. */
void unwound_append_sample(const struct recording *recording, const struct record *record,
                           enum unwinding which, const uint64_t *chain, size_t length,
                           struct buffer *out);
/* Changes a perf_event_attr of `size` bytes at `offset` to suit such samples. */
void unwound_change_attr(struct buffer *bytes, size_t offset, size_t size, enum unwinding which);
/* Does that to all that the recording holds outside its records. */
void unwound_change_events(struct recording *recording, enum unwinding which);
/* Appends the record that gives PERFDATA_CUT_STACK_ADDRESS its name in perf. */
void unwound_append_cut_stack_name(const struct recording *recording, struct buffer *out);

#endif
