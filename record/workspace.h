/* OUTPUT.raw/run-XXXXXX/, which keeps one run's raw recording and its dumps together. */
#ifndef RECORD_WORKSPACE_H
#define RECORD_WORKSPACE_H

#include <time.h>

#include "base/files/output_directory.h"

struct workspace {
    struct output_directory directory; /* removed when closed, unless it is kept */
    char *recording;                   /* the absolute path of perf.data in it */
    char *guests;                      /* see guests.h; NULL unless root runs a command */
    time_t began;
};

/* Close it also after a failure. */
bool workspace_create(struct workspace *workspace, const char *output, struct error *error);
void workspace_close(struct workspace *workspace);

#endif
