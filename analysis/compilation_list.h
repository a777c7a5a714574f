/*
 * What the runtimes compiled and when, sampled or not. An injection leaves the list beside its
 * images, since its output needs no dumps.
 */
#ifndef ANALYSIS_COMPILATION_LIST_H
#define ANALYSIS_COMPILATION_LIST_H

#include "analysis/analysis.h"
#include "base/buffer.h"

#define COMPILATION_LIST_NAME "compilations"
#define MOST_LISTED_LOADS 250000u /* a larger dump is left out of the file */
#define LARGEST_COMPILATION_LIST (64u << 20)
#define COMPILATIONS_LEFT_OUT UINT32_MAX /* the pid of an entry for those past a limit */

struct logged_compilation {
    uint64_t time; /* on the recording's clock, or 0 */
    uint32_t pid;
    uint32_t instance; /* the thread, where each has a runtime of its own, as in V8; else 0 */
    uint32_t size;
    const char *name; /* as a sample would have it; it lasts only for the visit */
};

/* Returns whether to go on. */
typedef bool compilation_visitor(void *context, const struct logged_compilation *compilation);

/* Those of the dumps. */
void compilations_visit(const struct analysis *analysis, compilation_visitor *visit, void *context);

/* Appends the file's bytes. */
void compilation_list_encode(const struct analysis *analysis, struct buffer *bytes);
/* Visits none unless the file is whole. */
bool compilation_list_read(const char *path, compilation_visitor *visit, void *context,
                           struct error *error);

#endif
