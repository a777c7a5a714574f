/* Turns the loads and moves of the dumps into placements, for timeline_build(). */
#ifndef ANALYSIS_PLACING_H
#define ANALYSIS_PLACING_H

#include "analysis/timeline.h"

/* A move of code that its own dump does not have, such as code inherited through a fork. */
struct foreign_move {
    uint64_t time;
    uint32_t process;
    uint64_t old_address;
    uint64_t new_address;
    uint32_t size;
};

struct foreign_moves {
    ARRAY(struct foreign_move) list;
};

/* A foreign move's placement is added empty, to be filled in once the timeline can be asked. */
void place_source(struct timeline *timeline, uint32_t source, struct foreign_moves *foreign,
                  struct warnings *warnings);

#endif
