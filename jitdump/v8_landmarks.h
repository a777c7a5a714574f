/* Positions in a function's optimised code that are its own, and not those of a callee. */
#ifndef JITDUMP_V8_LANDMARKS_H
#define JITDUMP_V8_LANDMARKS_H

#include "jitdump/debug_entries.h"

/* 0 is none. */
struct v8_landmarks {
    uint64_t first; /* where its work starts */
    uint64_t exit;  /* where its main path ends, which is at a return */
    uint64_t last;  /* in the last of its slow paths */
};

struct v8_landmarks v8_landmarks_find(const debug_entries *entries, uint64_t start,
                                      enum v8_tier tier);
bool v8_landmarks_end_before(const struct v8_landmarks *marks, uint64_t position);
/* Whether the function goes on with its own code between the start of another and the position. */
bool v8_landmarks_resume(const struct v8_landmarks *marks, uint64_t other_start, uint64_t position);

#endif
