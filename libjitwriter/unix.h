/* Between the code that Linux and macOS share (*_unix.c) and the code of each. */
#ifndef LIBJITWRITER_UNIX_H
#define LIBJITWRITER_UNIX_H

#include <time.h>

#include "libjitwriter/system.h"

/*
 * Moves what open() returned off 0, 1 and 2, to which a host that has closed them may still print.
 * Returns a descriptor or a negative errno value.
 */
JITW_INTERNAL int jitw_above_standard_streams(int descriptor);
/* False once the host has closed the descriptor, whose number may now be one of its own. */
JITW_INTERNAL bool jitw_holds_file(intptr_t handle, const struct jitw_file *file);
/* Opens `path` if it still is `file`. Returns a descriptor or a negative errno value. */
JITW_INTERNAL int jitw_file_reopen(const struct jitw_file *file, const char *path, int access);

JITW_INTERNAL int jitw_marker_protection(void);
JITW_INTERNAL bool jitw_is_privileged(void);
/* On the wall clock; 0 if unknown. */
JITW_INTERNAL time_t jitw_process_start(void);

#endif
