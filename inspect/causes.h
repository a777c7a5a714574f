/* Why a frame in generated code can have no name. docs/reference/warnings.md lists each cause. */
#ifndef INSPECT_CAUSES_H
#define INSPECT_CAUSES_H

#include "base/warnings.h"

enum cause {
    CAUSE_NOT_INJECTED,
    CAUSE_NO_MARKER,
    CAUSE_DUMP_MISSING,
    CAUSE_DUMP_REFUSED,
    CAUSE_DUMP_STALE,
    CAUSE_DUMP_CUT,
    CAUSE_DUMP_DAMAGED,
    CAUSE_NEVER_LOGGED,
    CAUSE_IN_DOUBT,
    CAUSE_IMAGE_MISSING,
    CAUSE_NO_MAPPING,
    CAUSE_COUNT,
};

/* A cause that has the name of a warning has its severity too. */
struct cause_kind {
    const char *name;
    enum severity severity;
    const char *explanation;
    const char *remedy; /* NULL if it depends on the runtime alone */
};

extern const struct cause_kind cause_kinds[CAUSE_COUNT];

#endif
