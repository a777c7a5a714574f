/* What to tell the user of each runtime that can write a dump. */
#ifndef INSPECT_RUNTIME_ADVICE_H
#define INSPECT_RUNTIME_ADVICE_H

#include "analysis/processes.h"

struct runtime_advice {
    const char *name;   /* as `record --runtime` spells it; NULL if we do not know it */
    const char *to_log; /* how to make it write a dump */
    const char *to_end; /* how to keep its dump whole, or NULL */
};

/* Judges by the process's name and the files that it mapped. */
const struct runtime_advice *runtime_advice_for(const struct processes *processes,
                                                const struct process *process);

#endif
