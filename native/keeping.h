/* Makes a recording's native names outlast a rebuild of its programs and libraries. */
#ifndef NATIVE_KEEPING_H
#define NATIVE_KEEPING_H

#include "base/error.h"

/*
 * For a recording that has just been made on this machine. It copies the files to perf's build-id
 * cache, and writes each one's build-id into the records that map it. `times_are_exact` unless the
 * sampler made it. After a failure, the recording is still whole, and the other files are kept.
 */
bool keep_native_files(const char *recording, bool times_are_exact, struct error *error);

#endif
