/* What each thread was called, and when. */
#ifndef ANALYSIS_THREAD_NAMES_H
#define ANALYSIS_THREAD_NAMES_H

#include "base/string_set.h"

struct naming {
    uint64_t tid;
    uint64_t time;
    uint32_t name; /* among the names; until finished, NO_INDEX for that of the creator */
    uint32_t creator;
};

/* All zeros is an empty set. Add to it in any order, and finish it before asking. */
struct thread_names {
    ARRAY(struct naming) list;
    struct string_set names;
    uint64_t *tids;
    uint64_t *times;
};

void thread_names_add_name(struct thread_names *threads, uint32_t tid, uint64_t time,
                           const char *name);
void thread_names_add_birth(struct thread_names *threads, uint32_t tid, uint64_t time,
                            uint32_t creator);
void thread_names_finish(struct thread_names *threads);
void thread_names_free(struct thread_names *threads);

/* The number of the name, or NO_INDEX. */
uint32_t thread_names_find(const struct thread_names *threads, uint32_t tid, uint64_t time);

#endif
