/*
 * What readers must be told, and when, for the samples to get their names. Each use becomes one
 * mapping record.
 */
#ifndef INJECT_USES_H
#define INJECT_USES_H

#include "analysis/timeline.h"

enum use_kind {
    USE_FUNCTION,
    USE_EARLY_FUNCTION, /* see `is_early` in struct finding */
    USE_MEMORY,         /* no function is there: show the memory again */
    USE_TABLES,         /* the unwinding tables of the function's image */
};

struct use {
    uint64_t time;  /* of the record */
    uint64_t since; /* when it became true; earlier than `time` if a fork passed it on */
    uint64_t samples;
    unsigned kind : 2; /* an enum use_kind */
    unsigned is_for_map : 1;
    unsigned
        reach : 29; /* unless it is one whole placement, one more than an index into the reaches */
    uint32_t process;
    uint32_t placement; /* NO_INDEX only with USE_MEMORY, for code that a perf map must not name */
    uint32_t mapping;   /* that the record must stay within, or NO_INDEX */
    uint32_t tid;       /* of a thread that needs it */
    uint32_t function;  /* filled in by the plan */
};

#define USES_DELAYED 16u

/* All zeros is an empty set. */
struct uses {
    ARRAY(struct use) list;
    struct table table;
    struct use delayed[USES_DELAYED]; /* a ring: each waits here while its slot is fetched */
    size_t added;
    struct number_map reaches; /* the starts and ends of uses that are not a whole placement */
};

/* The use that makes readers agree with a finding. False if they do without one. */
bool uses_choose(struct uses *uses, const struct timeline *timeline, uint32_t process, uint32_t tid,
                 const struct finding *finding, struct use *use);
void uses_add(struct uses *uses, const struct use *use);
/* Does both. */
void uses_add_finding(struct uses *uses, const struct timeline *timeline, uint32_t process,
                      uint32_t tid, const struct finding *finding);
/* Empties `from`. */
void uses_merge(struct uses *into, struct uses *from);
/* Puts them in the order of their records, and joins repeats. No finding may be added later. */
void uses_sort(struct uses *uses, const struct timeline *timeline);
void uses_free(struct uses *uses);

void use_set_reach(struct uses *uses, struct use *use, uint64_t start, uint64_t end);

/* For a use that has one. */
static inline struct span use_reach(const struct uses *uses, const struct use *use)
{
    size_t index = use->reach - 1u;
    return (struct span){uses->reaches.entries.items[index].first,
                         uses->reaches.entries.items[index].second, 0};
}

#endif
