/* Lists what the runtimes compiled, whether or not it was sampled. */
#ifndef REPORT_COMPILATIONS_H
#define REPORT_COMPILATIONS_H

#include "report/resolver.h"

/* Fills the profile's list, for the chosen time and for `pids`, whose values it changes from 0. */
void list_compilations(struct profile *profile, const struct analysis *analysis,
                       const struct binaries *binaries, const struct sample_choice *choice,
                       struct resolver *resolver, struct number_map *pids);

#endif
