/* What the user asks of a recording. */
#ifndef RECORD_REQUEST_H
#define RECORD_REQUEST_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

#include "base/array.h"

#define DEFAULT_FREQUENCY 999u
#define ALL_RUNTIMES UINT32_MAX

enum call_graph {
    CALL_GRAPH_FP,
    CALL_GRAPH_DWARF,
    CALL_GRAPH_NONE,
};

enum news {
    NEWS_DETAIL, /* a note for -v */
    NEWS_NOTE,
    NEWS_QUOTE_IN_DETAIL,
    NEWS_QUOTE, /* a line with no label, which belongs to the note before it */
    NEWS_QUOTE_OF_ERROR,
    NEWS_WARNING,
    NEWS_ERROR,
};

struct record_request {
    char **command; /* or NULL, and then: */
    ARRAY(pid_t) pids;
    uint64_t delay;    /* before sampling starts, in milliseconds */
    uint64_t duration; /* likewise; 0 for no limit */
    const char *output;
    unsigned frequency;
    enum call_graph call_graph;
    bool chose_call_graph;
    bool copies_when_needed; /* with CALL_GRAPH_FP: see stack_watch.h */
    uint32_t runtimes;       /* a bit for each row of the table */
    bool chose_runtimes;
    bool may_open_inspector; /* of a running Node */
    bool uses_sampler;
    bool wall_clock;                  /* only the sampler can */
    ARRAY(const char *) perf_options; /* words for `perf record`, after our own */

    /* Hears what the user should be told, as it happens. */
    void (*tell)(const void *listener, enum news kind, const char *text);
    const void *listener;
};

void request_tell(const struct record_request *request, enum news kind, const char *format, ...)
    PRINTF_LIKE(3, 4);
/* Whether stacks may be copied though the user did not ask, so that `record` must unwind them. */
static inline bool request_unwinds(const struct record_request *request)
{
    return request->copies_when_needed ||
           (!request->chose_call_graph && request->call_graph == CALL_GRAPH_DWARF);
}

/* Makes the choices that the user left open. */
void request_settle(struct record_request *request);

#endif
