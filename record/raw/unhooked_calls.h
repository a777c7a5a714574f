/*
 * While one Python thread has the hook for calls off, those that the others make leave no frame.
 * Their time would count as their callers' own, so such samples get a frame that says so.
 */
#ifndef RECORD_RAW_UNHOOKED_CALLS_H
#define RECORD_RAW_UNHOOKED_CALLS_H

#include "analysis/analysis.h"

/* Whether any dump says that the hook was off. */
bool unhooked_calls_exist(const struct analysis *analysis);
/* For a recording that has been unwound. */
bool unhooked_calls_mark(const char *path, struct error *error);

#endif
