/* The one walk over a recording's samples: when and where each was taken, and its frames. */
#ifndef ANALYSIS_SAMPLE_WALK_H
#define ANALYSIS_SAMPLE_WALK_H

#include "analysis/scan.h"

/* An address space is an index into the processes, or one of these. */
#define SPACE_KERNEL (NO_INDEX - 1)
#define SPACE_UNKNOWN NO_INDEX

struct stack_frame {
    uint64_t address; /* in a caller, the byte before the return address */
    uint32_t space;
    bool follows_call; /* so that the call chain has the next address */
};

struct sample_walk {
    const struct scan *scan;
    struct warnings *warnings;
    struct walk records;
    struct buffer deferred_record;

    /* Of the sample at hand, until the next step: */
    struct record record;
    struct sample fields;
    uint64_t time;    /* one whose event records none counts as taken with the sample before */
    uint64_t weight;  /* at least 1 */
    uint32_t process; /* or NO_INDEX */
    uint32_t space;   /* of the address at which it was taken */
    struct cursor deferred_chain; /* the user part of its call chain, if that came later */
    uint64_t deferred_time;
    ARRAY(struct stack_frame) frames; /* see sample_walk_read_frames() */
    bool is_cut;                      /* the outermost of those has callers that are unknown */
};

/* `from` and `to` are as for walk_begin(). A damaged sample is skipped; `warnings` may be NULL. */
struct sample_walk sample_walk_begin(const struct scan *scan, uint64_t from, uint64_t to,
                                     struct warnings *warnings, struct error *error);
/* The same for one of the recording's slices, which threads can share out. */
struct sample_walk sample_walk_slice(const struct scan *scan, size_t slice,
                                     struct warnings *warnings, struct error *error);
bool sample_walk_next(struct sample_walk *walk);
/* For a caller that steps through `records` itself, and has come to a sample. False to skip it. */
bool sample_walk_take(struct sample_walk *walk);
/* Always call this last. False if the walk stopped early, and then the error says why. */
bool sample_walk_end(struct sample_walk *walk);

/* Adds the user frames of the sample's copied stack, from the innermost, or none if it cannot. */
typedef void stack_unwinder(void *context, struct sample_walk *walk);

/*
 * Fills `frames`, from the leaf outwards and with at least that, out of whatever the sample holds:
 * a call chain, a deferred one, a branch stack or, unless `unwind` is NULL, a copied stack.
 */
void sample_walk_read_frames(struct sample_walk *walk, stack_unwinder *unwind, void *context);

static inline void sample_walk_add_frame(struct sample_walk *walk, uint32_t space, uint64_t address)
{
    *ARRAY_PUSH(&walk->frames) = (struct stack_frame){address, space, false};
}

static inline const struct event *sample_walk_event(const struct sample_walk *walk)
{
    return &walk->scan->recording.events.list.items[walk->fields.event];
}

/* Whether an earlier injection made its call chain. */
static inline bool sample_walk_was_unwound(const struct sample_walk *walk)
{
    return sample_walk_event(walk)->is_unwound && !walk->fields.registers_abi;
}

/* A whole walk, for the address of each sample taken in user code. */
typedef void leaf_visitor(void *context, uint32_t process, uint64_t address, uint64_t time);
bool scan_leaves(const struct scan *scan, leaf_visitor *visit, void *context, struct error *error);

#endif
