/* Whether a text is the one that a dump or a map speaks of. */
#ifndef SOURCEMAP_FIT_H
#define SOURCEMAP_FIT_H

#include "sourcemap/code.h"

/* The evidence so far. All zeros is none. */
struct fit {
    size_t count, misfits;
    uint64_t previous;
    uint32_t recent; /* a bit for each of the last tokens, set for a misfit */
    bool has_bad_stretch;
};

/* V8 said that a function starts there. */
void fit_add_function(struct fit *fit, const struct code *code, uint64_t start);
/* A token is said to start or to end there. */
void fit_add_token(struct fit *fit, const struct code *code, uint64_t position);
bool fit_holds(const struct fit *fit);

#endif
