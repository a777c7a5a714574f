/* Whether a dump describes a process, judged by where its code lies. */
#ifndef INJECT_DUMP_FIT_H
#define INJECT_DUMP_FIT_H

#include "inject/address_set.h"
#include "inject/clock.h"

/* Where a process and its relatives had code. */
struct code_memory {
    struct address_set generated;
    struct address_set files;
    bool may_grow; /* one of them may have outlived the recording */
};

/* Counts of a sample of the loads. */
struct dump_fit {
    size_t inside;
    size_t outside;
};

void code_memory_collect(struct code_memory *memory, const struct processes *processes,
                         uint32_t process);
void code_memory_free(struct code_memory *memory);

struct dump_fit dump_fit_measure(const struct scan *scan, const struct code_memory *memory,
                                 const struct dump *dump, const struct dump_clock *clock);
bool dump_fit_is_poor(struct dump_fit fit);

/*
 * For each process, some sampled addresses that no mapping covers, as after lost records. A dump
 * that explains those is no stale one. Free each set, and the array.
 */
struct address_set *unmapped_samples_collect(const struct scan *scan, struct error *error);
bool dump_explains(const struct dump *dump, const struct address_set *addresses);

#endif
