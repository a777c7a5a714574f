/* The format's conformance test: all that the reader finds, and what only a full reading can. */
#ifndef INSPECT_CONFORMANCE_H
#define INSPECT_CONFORMANCE_H

#include "inspect/findings.h"
#include "jitdump/dump.h"

void check_conformance(const struct dump *dump, struct findings *findings);

#endif
