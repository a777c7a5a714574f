/* The one answer to what lay at an address of a process at a time. */
#ifndef ANALYSIS_TIMELINE_H
#define ANALYSIS_TIMELINE_H

#include <stdatomic.h>

#include "analysis/address_filter.h"
#include "analysis/sources/sources.h"

/* A load or a move put a function here; or a move took one away, and then `load` is NO_INDEX. */
struct placement {
    struct span span; /* for an entry of a perf map, its time is its number */
    uint64_t layer;
    uint32_t source;
    uint32_t load;     /* an index into the source's dump */
    bool is_contested; /* other code lay here too; known only where the clock is not exact */
    bool predates_recording;
};

/* The code that one process logged, or one stretch of shared memory holds, or one perf map lists.
 */
struct layer {
    struct span_index index;
    struct address_filter filter; /* also passes the address just after each function */
    /* Only in a process's layer: */
    uint32_t map_layer;    /* of its perf map, or 0 */
    bool has_met_map;      /* its own or an ancestor's, used or not */
    const char *map_fault; /* see struct map_fault */
    uint64_t sure_until;   /* later records may be its own, or of another that had its pid */
    atomic_bool has_told_map_fault;
};

struct timeline {
    const struct scan *scan;
    const struct sources *sources;
    struct warnings *warnings;
    ARRAY(struct placement) placements; /* by layer, then time */
    ARRAY(struct layer) layers;         /* first one for each process, by its index */
    struct number_map shared_layers;
    struct number_map pids_in_doubt; /* see pid_resolver_begin() */
};

enum content {
    CONTENT_NOTHING,  /* no executable memory */
    CONTENT_FUNCTION, /* of a dump */
    CONTENT_MAP_ENTRY,
    CONTENT_IMAGE, /* of an earlier injection */
    CONTENT_FILE,
    CONTENT_UNNAMED, /* generated code; the verdict says why */
};

/* What the dumps say. A perf map is asked only where they have no code. */
enum verdict {
    VERDICT_NO_CODE, /* none was logged here */
    VERDICT_FUNCTION,
    VERDICT_GONE,      /* the function moved away, or other memory was mapped over it */
    VERDICT_AMBIGUOUS, /* several functions lay here, and the times cannot tell which */
};

struct finding {
    enum content content;
    enum verdict verdict;
    const struct placement *placement; /* with VERDICT_NO_CODE, a map's entry or NULL */
    const struct mapping *mapping;     /* what the kernel reported there last, or NULL */
    bool is_early; /* by an estimated clock the function was not there yet, but no other ever was */
    uint64_t since; /* when doubt of the clock began or ended, or early code may have come; or 0 */
    struct span_bounds bounds; /* within which the finding holds */
};

/* What the dumps alone say of a placement, whatever the kernel has mapped there since. */
enum verdict placement_verdict(const struct timeline *timeline, const struct placement *placement);
/* From any thread. It warns of a perf map that fails to name the address. */
struct finding timeline_find(const struct timeline *timeline, uint32_t process, uint64_t address,
                             uint64_t time);

/* The layer of the shared memory that a mapping shows, or NO_INDEX. */
uint32_t timeline_shared_layer(const struct timeline *timeline, const struct mapping *mapping);

static inline const struct source *placement_source(const struct timeline *timeline,
                                                    const struct placement *placement)
{
    return &timeline->sources->list.items[placement->source];
}

static inline const struct dump_load *placement_load(const struct timeline *timeline,
                                                     const struct placement *placement)
{
    return &placement_source(timeline, placement)->dump->loads.items[placement->load];
}

static inline bool placements_have_one_name(const struct timeline *timeline,
                                            const struct placement *a, const struct placement *b)
{
    return strcmp(dump_load_name(placement_source(timeline, a)->dump, placement_load(timeline, a)),
                  dump_load_name(placement_source(timeline, b)->dump,
                                 placement_load(timeline, b))) == 0;
}

#endif
