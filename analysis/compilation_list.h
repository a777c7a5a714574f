/*
 * What the runtimes compiled and when, sampled or not. An injection leaves the list beside its
 * images, since its output needs no dumps.
 */
#ifndef ANALYSIS_COMPILATION_LIST_H
#define ANALYSIS_COMPILATION_LIST_H

#include "analysis/analysis.h"

#define COMPILATION_LIST_NAME "compilations"

struct logged_compilation {
    uint64_t time; /* on the recording's clock, or 0 */
    uint32_t pid;
    uint32_t instance; /* the thread, where each has a runtime of its own, as in V8; else 0 */
    uint32_t size;
    const char *name; /* as a sample would have it; it lasts only for the visit */
};

/* Returns whether to go on through the dumps. */
typedef bool compilation_visitor(void *context, const struct logged_compilation *compilation);

/* Those of the dumps. False if a visit was. */
bool compilations_visit(const struct analysis *analysis, compilation_visitor *visit, void *context);

bool compilation_list_write(const struct analysis *analysis, int fd, const char *path,
                            struct error *error);
/* Visits none unless the file is whole. */
bool compilation_list_read(const char *path, compilation_visitor *visit, void *context,
                           struct error *error);

#endif
