/* An injection with its messages, for `jitdump inject` and `jitdump record`. */
#ifndef CLI_INJECT_H
#define CLI_INJECT_H

#include "cli/shared_options.h"
#include "inject/injection.h"

struct inject_request {
    struct injection_options options;
    struct outcome_options outcome;
    unsigned hottest;   /* how many of the user's hottest functions the summary lists */
    const char *viewer; /* what the summary suggests next, before the output's path */
};

/* From perf.data to perf.jit.data. Release `options.analysis` with input_options_free(). */
struct inject_request inject_request_defaults(void);
/* Returns the exit status of `jitdump inject`. */
int inject_and_summarise(const struct inject_request *request);

#endif
