/* Has the dynamic loader put one of our libraries into each program that the command runs. */
#ifndef RECORD_PRELOAD_H
#define RECORD_PRELOAD_H

#include "base/error.h"
#include "record/environment.h"

bool preload_helper(const char *name, struct environment *environment, struct error *error);

#endif
