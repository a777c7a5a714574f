/* Compares a recording with the CPU time that its command used. */
#ifndef RECORD_COVERAGE_H
#define RECORD_COVERAGE_H

#include "record/sampler.h"

/* In nanoseconds. */
struct cpu_use {
    uint64_t user;
    uint64_t kernel;
    uint64_t by_sampler; /* of those, what the sampler's own threads used */
};

/* Of the children that have been waited for, and of theirs, less what `before` says. */
struct cpu_use cpu_use_of_children(struct cpu_use before);
/* Adds what a process has used, by the text of its /proc/PID/stat. */
void cpu_use_add_status(struct cpu_use *sum, const char *status);

/* If a notable part has no samples, this stores that in the recording, and tells the user. */
void coverage_check(const struct record_request *request, const struct sampler_run *sampler,
                    const char *path, struct cpu_use used);

#endif
