/* Makes a runtime write a dump, from its environment alone. */
#ifndef RECORD_SWITCHES_H
#define RECORD_SWITCHES_H

#include "analysis/runtimes.h"
#include "record/environment.h"
#include "record/workspace.h"

/* It fails when a helper that the runtime needs is missing or cannot be used. */
bool runtime_switch_on(const struct runtime *runtime, const struct workspace *workspace,
                       struct environment *environment, struct error *error);

#endif
