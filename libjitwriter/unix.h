/* Between the code that Linux and macOS share (*_unix.c) and the code of each. */
#ifndef LIBJITWRITER_UNIX_H
#define LIBJITWRITER_UNIX_H

#include <time.h>

#include "libjitwriter/system.h"

/* Opens `path` if it still is `file`. Returns a descriptor or a negative errno value. */
JITW_INTERNAL int jitw_file_reopen(const struct jitw_file *file, const char *path, int access);

JITW_INTERNAL int jitw_marker_protection(void);
JITW_INTERNAL bool jitw_is_privileged(void);
/* On the wall clock; 0 if unknown. */
JITW_INTERNAL time_t jitw_process_start(void);

#endif
