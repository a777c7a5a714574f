/* Sees through scripts, links and wrappers to the runtime that a command will start. */
#ifndef RECORD_LAUNCHERS_H
#define RECORD_LAUNCHERS_H

#include "analysis/runtimes.h"

/* NULL if nothing gives one away. It may not be the only one, so this suits only as a hint. */
const struct runtime *runtime_behind(char *const *command);

#endif
