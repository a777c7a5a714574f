/* What the user asks of a recording. */
#ifndef RECORD_REQUEST_H
#define RECORD_REQUEST_H

#include <stdbool.h>

#include "base/array.h"

enum call_graph {
    CALL_GRAPH_FP,
    CALL_GRAPH_DWARF,
    CALL_GRAPH_NONE,
};

struct record_request {
    char **command;
    unsigned frequency;
    enum call_graph call_graph;
    bool wall_clock;                  /* only the sampler can */
    ARRAY(const char *) perf_options; /* words for `perf record`, after our own */
};

#endif
