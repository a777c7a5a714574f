/* How a runtime spells the names of its code, and what such a name says. */
#ifndef ANALYSIS_SPELLINGS_SPELLING_H
#define ANALYSIS_SPELLINGS_SPELLING_H

#include <stdbool.h>
#include <stdint.h>

/* How far a runtime has compiled a function. */
enum tier {
    TIER_NONE, /* it is no function of a runtime's, but a stub or native code */
    TIER_INTERPRETED,
    TIER_BASELINE,    /* compiled quickly: Sparkplug, Liftoff, .NET's tier 0 */
    TIER_MIDDLE,      /* Maglev, DFG */
    TIER_OPTIMISED,   /* TurboFan, FTL, .NET's tier 1 */
    TIER_PRECOMPILED, /* before the program ran */
    TIER_COMPILED,    /* its name does not say how far */
    TIER_COUNT,
};

/* Whose code a function is. */
enum category {
    CATEGORY_USER,    /* the program's and its packages', which a runtime runs */
    CATEGORY_LIBRARY, /* the same, but it came with the runtime: node:fs, java.util */
    CATEGORY_RUNTIME, /* builtins, stubs, and the runtime's native code, but for the next three */
    CATEGORY_INTERPRETER,
    CATEGORY_COLLECTOR,
    CATEGORY_COMPILER,
    CATEGORY_NATIVE,
    CATEGORY_KERNEL,
    CATEGORY_UNKNOWN,
    CATEGORY_COUNT,
};

/* What a logged name says. Free it with reading_free(). */
struct reading {
    char *name; /* NULL if the logged name is readable as it is */
    char *file; /* where the function is defined, or NULL */
    uint32_t line, column;
    enum tier tier;
    enum category category;
};

/* Tries each runtime's spelling. */
struct reading spelling_read(const char *logged);
void reading_free(struct reading *reading);

#endif
