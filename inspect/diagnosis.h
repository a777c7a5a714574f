/* Answers "why are my frames unnamed?" for each process of a recording. */
#ifndef INSPECT_DIAGNOSIS_H
#define INSPECT_DIAGNOSIS_H

#include "analysis/analysis.h"
#include "analysis/runtimes.h"
#include "base/json.h"
#include "inspect/causes.h"

/* Samples, by where in their stack the unnamed code is. */
struct unnamed {
    uint64_t samples;
    uint64_t caller_samples; /* only in the call chain, as CPython's frames always are */
    uint64_t first_address;
    const char *file; /* the dump or image that the cause is about, or NULL */
};

struct process_diagnosis {
    uint32_t pid;
    const char *command;
    const struct runtime *runtime;
    const struct processes *all;
    const struct process *process;
    bool is_injected;
    uint64_t samples;
    uint64_t unnamed_samples; /* with any unnamed frame */
    struct unnamed by_cause[CAUSE_COUNT];
};

static inline bool process_has_cause(const struct process_diagnosis *process, enum cause cause)
{
    return process->by_cause[cause].samples || process->by_cause[cause].caller_samples;
}

/* It points into the analysis. Free `processes.items` when done. */
struct diagnosis {
    uint64_t samples;
    uint64_t generated_samples; /* with any frame in generated code */
    uint64_t unnamed_samples;
    bool has_copied_stacks;
    ARRAY(struct process_diagnosis) processes; /* those with unnamed samples, the most first */
};

bool diagnose(struct diagnosis *diagnosis, const struct analysis *analysis, struct error *error);

void diagnosis_print(const struct diagnosis *diagnosis, FILE *out);
void diagnosis_json(const struct diagnosis *diagnosis, struct json *json);

#endif
