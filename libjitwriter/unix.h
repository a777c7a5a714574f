/* Between the code that Linux and macOS share (*_unix.c) and the code of each. */
#ifndef LIBJITWRITER_UNIX_H
#define LIBJITWRITER_UNIX_H

#include <sys/uio.h>
#include <time.h>

#include "libjitwriter/system.h"

/*
 * Takes over a descriptor from open(), if it is for `file`, and marks it as ours. Returns the
 * number to use from then on, or a negative errno value.
 */
JITW_INTERNAL int jitw_keep_descriptor(int descriptor, const struct jitw_file *file);
/* False once the host has closed the descriptor, whose number may now be one of its own. */
JITW_INTERNAL bool jitw_holds_file(intptr_t handle, const struct jitw_file *file);
/* Opens `path` if it still is `file`. Returns a descriptor or a negative errno value. */
JITW_INTERNAL int jitw_file_reopen(const struct jitw_file *file, const char *path, int access);

/* pwritev(), but it returns a negative errno value, and the size limit raises no SIGXFSZ. */
JITW_INTERNAL ssize_t jitw_write_without_signal(int descriptor, const struct iovec *vectors,
                                                size_t count, uint64_t offset);
JITW_INTERNAL int jitw_marker_protection(void);
JITW_INTERNAL bool jitw_is_privileged(void);
/* On the wall clock; 0 if unknown. */
JITW_INTERNAL time_t jitw_process_start(void);

#endif
