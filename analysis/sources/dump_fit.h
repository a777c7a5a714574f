/* Whether a dump describes a process, judged by where its code lies. */
#ifndef ANALYSIS_SOURCES_DUMP_FIT_H
#define ANALYSIS_SOURCES_DUMP_FIT_H

#include "analysis/address_set.h"
#include "analysis/sources/clock.h"

/* Where processes had code, collected as it is asked for. */
struct code_memories {
    const struct processes *processes;
    struct code_memory *by_process; /* two each: its own, and that with its descendants' */
};

/* Counts of a sample of the loads. */
struct dump_fit {
    size_t inside;
    size_t outside;
};

struct code_memories code_memories_create(const struct processes *processes);
void code_memories_free(struct code_memories *memories);

/* The more `pairs` of a process and a dump there are to measure, the fewer loads each tries. */
struct dump_fit dump_fit_measure(const struct scan *scan, struct code_memories *memories,
                                 uint32_t process, const struct dump *dump,
                                 const struct dump_clock *clock, uint64_t pairs);
bool dump_fit_is_poor(struct dump_fit fit);

/*
 * For each process, some sampled addresses that no mapping covers, as after lost records. A dump
 * that explains those is no stale one. Free each set, and the array.
 */
struct address_set *unmapped_samples_collect(const struct scan *scan, struct error *error);
/* `code` starts empty, and keeps the dump's addresses for the next call. */
bool dump_explains(const struct dump *dump, struct address_set *code,
                   const struct address_set *addresses);

#endif
