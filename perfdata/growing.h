/* Reads the compressed records of a recording that perf is still writing on this machine. */
#ifndef PERFDATA_GROWING_H
#define PERFDATA_GROWING_H

#include "perfdata/record.h"

struct growing;

NEVER_NULL struct growing *growing_open(const char *path);
/* False if there is no further record yet, or the file cannot be read. */
bool growing_next(struct growing *growing, struct record *record);
void growing_close(struct growing *growing);

#endif
