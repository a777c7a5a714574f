/* What was repaired, skipped or lost, collected by kind so that repeats are only counted. */
#ifndef BASE_WARNINGS_H
#define BASE_WARNINGS_H

#include <stdbool.h>
#include <stdint.h>

#include "base/array.h"
#include "base/error.h"

enum severity {
    SEVERITY_QUIRK,   /* repaired or harmless */
    SEVERITY_DAMAGE,  /* something is lost; the rest was salvaged */
    SEVERITY_FAILURE, /* a whole dump or image is missing or refused */
};

const char *severity_name(enum severity severity);

/* Kinds are constants, in each folder's warning_kinds.c. Their names never change. */
struct warning_kind {
    const char *name; /* such as "cut-tail" */
    enum severity severity;
    bool is_repaired;       /* a quirk that leaves the runtime's user nothing to do */
    bool is_always_allowed; /* a quirk that is no departure from the format, so no check fails */
    const char *cost;       /* what we do about it, and what that costs the user */
    const char *remedy;     /* what the user can do */
    const char *stock_perf; /* what `perf inject --jit` does with it, or NULL */
};

/* The build lists them all here, and then NULL. */
extern const struct warning_kind *const every_warning_kind[];

struct warning_case {
    char *file;      /* or NULL */
    uint64_t offset; /* or NO_OFFSET */
    char *detail;
};

#define WARNING_CASES_KEPT 100

struct warning {
    const struct warning_kind *kind;
    uint64_t count;
    ARRAY(struct warning_case) cases; /* the first WARNING_CASES_KEPT */
};

/* All zeros is an empty list. Any thread may add to one. */
struct warnings {
    ARRAY(struct warning) by_kind;
    bool is_sorted; /* by name and place, so that it does not matter which thread came first */
};

void warnings_add(struct warnings *warnings, const struct warning_kind *kind, const char *file,
                  uint64_t offset, const char *format, ...) PRINTF_LIKE(5, 6);
void warnings_merge(struct warnings *into, const struct warnings *from);
uint64_t warnings_count(const struct warnings *warnings, const struct warning_kind *kind);
bool warnings_reach(const struct warnings *warnings, enum severity severity);
void warnings_free(struct warnings *warnings);

#endif
