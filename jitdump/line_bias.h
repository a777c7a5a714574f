/*
 * V8, LLVM and Julia add the size of an ELF header to every line address, to suit a fault that
 * perf had before 5.8. No field declares it, so each function's lines cast a vote.
 */
#ifndef JITDUMP_LINE_BIAS_H
#define JITDUMP_LINE_BIAS_H

#include "jitdump/dump.h"

/* All zeros is no evidence yet. One count for a 64-bit ELF header, and one for a 32-bit one. */
struct bias_evidence {
    uint32_t in_favour[2];
    uint32_t against[2];
    uint64_t first_offset; /* of the first debug record seen */
};

/* `load` has a debug record. Does nothing once there is evidence enough. */
void bias_evidence_add(struct bias_evidence *evidence, const struct dump *dump,
                       const struct dump_load *load);
uint64_t bias_evidence_verdict(const struct bias_evidence *evidence, const struct dump *dump);

#endif
