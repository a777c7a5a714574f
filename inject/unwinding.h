/* Before the five stages: turns copied stacks into call chains. */
#ifndef INJECT_UNWINDING_H
#define INJECT_UNWINDING_H

#include "analysis/analysis.h"
#include "perfdata/unwound.h"

struct unwinding_totals {
    uint64_t unwound;
    uint64_t cut;
};

/* Whether any sample may hold registers or a stack. */
bool recording_holds_memory(const struct recording *recording);

/*
 * Whether images would overlap each other or a file. perf 7.2 keeps one state of libdw for a
 * whole process, and one such overlap spoils its later stacks.
 */
bool images_would_overlap(const struct timeline *timeline);

/*
 * Makes `unwound` of the analysis's recording, with its records in a temporary file, and ready to
 * be surveyed. After success, only the analysis's warnings are still of use. With
 * UNWIND_SOME_SAMPLES, it unwinds those that pass through a dump's code, if it has all their files.
 */
bool unwind_recording(struct analysis *analysis, enum unwinding which, struct recording *unwound,
                      struct unwinding_totals *totals, struct error *error);

#endif
