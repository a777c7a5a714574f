/* Turns spots into a profile's locations. */
#ifndef REPORT_RESOLVER_H
#define REPORT_RESOLVER_H

#include "report/describer.h"
#include "report/options.h"
#include "report/profile.h"

/* Twice what a sample can hold. Inlined calls could multiply that by a thousand. */
#define STACK_MAX_DEPTH 16384u

/* Everything here must outlive the resolver. */
struct resolver_setup {
    struct describer_setup sources;
    const struct profile_needs *needs;
    struct profile *profile;
    struct warnings *warnings; /* for those that come in the order of the samples */
};

NEVER_NULL struct resolver *resolver_create(const struct resolver_setup *setup);
void resolver_destroy(struct resolver *resolver);

/* Describes the fresh spots. Resolve every stack that holds one of them before the next call. */
void resolver_take_spots(struct resolver *resolver, struct spots *spots);
/* Resolves the spots of many stacks, which is quicker than as each is met. Do this first. */
void resolver_prepare(struct resolver *resolver, const uint32_t *spots, size_t count);
/*
 * Appends a stack's locations from the leaf outwards, which are never none, and returns whether it
 * was too deep. Other threads may gather stacks meanwhile.
 */
bool resolver_find_stack(struct resolver *resolver, const uint32_t *spots, size_t count,
                         bool is_cut, location_list *locations);
/* The function of code that was logged under this name, which need not last. */
uint32_t resolver_logged_function(struct resolver *resolver, const char *name);

#endif
