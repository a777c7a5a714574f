/* What code lay at an address of a process at a time, as a location in a profile. */
#ifndef REPORT_RESOLVER_H
#define REPORT_RESOLVER_H

#include "analysis/analysis.h"
#include "analysis/kernel_layout.h"
#include "native/binaries.h"
#include "report/options.h"
#include "report/profile.h"

struct resolved {
    uint32_t location;
    uint16_t inlined_calls;
    bool is_contested; /* see timeline_is_in_doubt() */
};

/* Everything here must outlive the resolver. Warnings go to the analysis. */
struct resolver_setup {
    struct analysis *analysis;
    const struct kernel_layout *kernel;
    const struct naming_options *naming;
    const struct profile_needs *needs;
    struct profile *profile;
    struct binaries *binaries;
};

NEVER_NULL struct resolver *resolver_create(const struct resolver_setup *setup);
void resolver_destroy(struct resolver *resolver);

struct resolved resolver_find(struct resolver *resolver, uint32_t space, uint64_t address,
                              uint64_t time);
/* The function of code that was logged under this name, which need not last. */
uint32_t resolver_logged_function(struct resolver *resolver, const char *name);
/* The location that stands for unknown callers. */
uint32_t resolver_cut_stack(struct resolver *resolver);

#endif
