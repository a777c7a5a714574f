/* The source text around a profile's sampled lines. */
#ifndef REPORT_PAGE_EXCERPTS_H
#define REPORT_PAGE_EXCERPTS_H

#include "base/json.h"
#include "report/source_files.h"

/* Adds an array with an object for each file. One that cannot be read has the reason instead. */
void write_excerpts(struct json *json, const char *key, const struct profile *profile,
                    const struct source_shelf *shelf);

#endif
