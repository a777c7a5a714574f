/* What a check found, split by whether it counts against the result. */
#ifndef INSPECT_FINDINGS_H
#define INSPECT_FINDINGS_H

#include <stdio.h>

#include "base/string_set.h"
#include "base/warnings.h"

/* All zeros is empty. */
struct findings {
    struct warnings counted;
    struct warnings allowed;
};

/* Whether a check can find anything of this name: a warning, or a cause of unnamed frames. */
bool finding_exists(const char *name);

/* Moves the kinds of these names, and those always allowed, from `counted` to `allowed`. */
void findings_allow(struct findings *findings, const struct string_set *names);
/* Gives up to `most_cases` of each kind, what it does to stock perf, and what we do about it. */
void findings_print(const struct findings *findings, size_t most_cases, FILE *out);
void findings_free(struct findings *findings);

#endif
