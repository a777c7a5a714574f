/* The names of dumps: jit-PID.dump, jit-PID-TID.dump, or Bun's jit-TID-PID-XXXXXX. */
#ifndef ANALYSIS_DUMP_NAME_H
#define ANALYSIS_DUMP_NAME_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

struct dump_name {
    const char *base; /* in the path */
    size_t length;    /* without ".gz", or the kernel's " (deleted)" */
    uint32_t pid;     /* as the process itself saw it */
};

/* False if the path does not name a dump. A backslash separates too, as on Windows. */
bool dump_name_parse(const char *path, struct dump_name *name);

#endif
