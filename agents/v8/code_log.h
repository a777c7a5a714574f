/* Turns V8's events into a dump. The caller lets one thread in at a time. */
#ifndef AGENTS_V8_CODE_LOG_H
#define AGENTS_V8_CODE_LOG_H

#include "agents/v8/host.h"
#include "agents/v8/origins.h"

struct code_log {
    jitwriter *writer; /* NULL while it is closed */
    struct heap heap;
    block_table ids; /* by address */
};

/* Returns NULL, or why it failed. */
const char *code_log_open(struct code_log *log, const char *folder);
void code_log_close(struct code_log *log);

void code_log_add(struct code_log *log, struct origins *origins, const struct v8_event *event);
void code_log_move(struct code_log *log, const struct v8_event *event);
/*
 * Call it on the isolate's thread once V8 has reported the existing code. It finds the optimised
 * code by itself, since V8 leaves out what no closure points to, such as code entered in mid-loop.
 */
void code_log_add_optimised(struct code_log *log, struct origins *origins,
                            struct v8_isolate *isolate);

#endif
