/* The runtimes that we know: how to recognise each, switch its dump on, and advise its user. */
#ifndef ANALYSIS_RUNTIMES_H
#define ANALYSIS_RUNTIMES_H

#include "analysis/processes.h"

enum switch_kind {
    SWITCH_VALUE,        /* unless the user has set the variable */
    SWITCH_OPTIONS,      /* which go before the user's */
    SWITCH_DUMP_FOLDER,  /* the run's, unless the user has set the variable */
    SWITCH_JVM_AGENT,    /* the value names a helper */
    SWITCH_PHP_SETTINGS, /* likewise */
};

struct runtime_switch {
    enum switch_kind kind;
    const char *variable;
    const char *value;
};

/* Each list ends at its first NULL, and names have no version or ending. */
struct runtime {
    const char *name;        /* as `record --runtime` spells it; NULL if we do not know it */
    const char *commands[4]; /* that start it and no other runtime */
    const char *files[4];    /* its program and libraries */
    struct runtime_switch switches[3];
    bool needs_copied_stacks;
    const char *to_log; /* how to make it write a dump */
    const char *to_end; /* how to keep its dump whole, or NULL */
};

#define MOST_RUNTIMES 32u /* so that a set of them is a word */

extern const struct runtime runtimes[];
extern const size_t runtime_count;

/* The runtime that a program's name gives away, or NULL. */
const struct runtime *runtime_of_command(const char *path);
/* Judges by the process's name and the files that it mapped. */
NEVER_NULL const struct runtime *runtime_of_process(const struct processes *processes,
                                                    const struct process *process);

#endif
