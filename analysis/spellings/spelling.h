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

#define ANONYMOUS_NAME "(anonymous)"
#define TOP_LEVEL_NAME "(top level)"

/* What a name says. Free it with reading_free(). */
struct reading {
    char *name;    /* NULL if the logged name is readable as it is */
    char *variant; /* tells it from other functions of its name, where no file does; or NULL */
    char *file;    /* where the function is defined, or NULL */
    uint32_t line, column;
    enum tier tier;
    enum category category;
    bool is_stand_in; /* for other functions, so its own source says nothing */
};

/* The source of a function's first instruction. `file` is NULL if it is unknown. */
struct entry_line {
    const char *file;
    uint32_t line;
};

/* What begins with `prefix` is of this category. A list ends at a NULL prefix. */
struct category_rule {
    const char *prefix;
    enum category category;
};

/* Any field may be left out. */
struct spelling {
    /* False, with `reading` untouched, for a name that is not of this runtime. */
    bool (*read)(const char *logged, struct entry_line entry, struct reading *reading);
    /* Whether `read` needs the entry line for this name, which may be in a native file too. */
    bool (*needs_entry)(const char *name);
    bool has_unmarked_stubs;             /* all its generated code that `read` refuses is a stub */
    const struct category_rule *stubs;   /* by logged name */
    const struct category_rule *files;   /* by base name, for those that the runtime's row lacks */
    const struct category_rule *symbols; /* in the runtime's files, demangled */
    const struct category_rule *threads;
    /* A native symbol that starts with `prefix` stands for calls that could not be logged. */
    struct {
        const char *prefix, *name;
    } unnamed_calls;
};

extern const struct spelling v8_spelling, jsc_spelling, dotnet_spelling, python_spelling,
    julia_spelling, jvm_spelling, php_spelling;

void reading_free(struct reading *reading);

/* For the spellings. The first rule that fits counts; with none, this is false. */
bool category_by_prefix(const struct category_rule *rules, const char *text,
                        enum category *category);

#endif
