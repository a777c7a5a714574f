/* The runtimes that we know: how to recognise each, switch its dump on, and advise its user. */
#ifndef ANALYSIS_RUNTIMES_H
#define ANALYSIS_RUNTIMES_H

#include "analysis/processes.h"
#include "analysis/spellings/spelling.h"

enum switch_kind {
    SWITCH_VALUE,        /* unless the user has set the variable */
    SWITCH_OPTIONS,      /* which go before the user's */
    SWITCH_DUMP_FOLDER,  /* the run's, unless the user has set the variable */
    SWITCH_JVM_AGENT,    /* the value names a helper */
    SWITCH_PHP_SETTINGS, /* likewise */
    SWITCH_HELPER,       /* likewise: the variable gets its path */
    SWITCH_LIST,         /* options as above, but with commas between them */
};

struct runtime_switch {
    enum switch_kind kind;
    const char *variable;
    const char *value;
};

/* How it is made to log while it runs: see record/attach/way_in.h. */
enum way_in_kind {
    WAY_IN_NONE,
    WAY_IN_HOTSPOT,
    WAY_IN_DOTNET,
    WAY_IN_NODE,
    WAY_IN_PYTHON,
    WAY_IN_JITWRITER,
    WAY_IN_COUNT,
};

/* Each list ends at its first NULL, and names have no version or ending. */
struct runtime {
    const char *name;        /* as `record --runtime` spells it; NULL if we do not know it */
    const char *commands[4]; /* that start it and no other runtime */
    const char *files[4];    /* its program and libraries */
    const struct spelling *spelling; /* NULL if its names are shown as they are */
    struct runtime_switch switches[3];
    const char *map_switches[4]; /* if ours bring a perf map too: how users ask for it themselves */
    enum way_in_kind way_in;
    bool needs_copied_stacks;
    bool has_only_perf_map;
    bool starts_others;    /* so it has no commands, though it is no library */
    const char *to_log;    /* how to make it log its code */
    const char *if_silent; /* why it may log nothing although `record` asked, or NULL */
    const char *to_end;    /* how to keep its dump whole, or NULL */
    const char *not_shown; /* what its profiles lack, which the report says; or NULL */
    struct {
        const char *title;
        unsigned major, minor;
    } oldest; /* that can log, if its files' names tell their version */
};

#define MOST_RUNTIMES 32u /* so that a set of them is a word */

extern const struct runtime runtimes[];
extern const size_t runtime_count;

/* The runtime that a program's name gives away, or NULL. */
const struct runtime *runtime_of_command(const char *path);
/* The runtime that has a program or a library of this name, or NULL. */
const struct runtime *runtime_of_file_name(const char *name);
/* A bit for each row that has one of the mapped files. */
uint32_t runtimes_present(const struct processes *processes);
/* Judges by the process's name and the files that it mapped. */
NEVER_NULL const struct runtime *runtime_of_process(const struct processes *processes,
                                                    const struct process *process);
/* A fork has its parent's files. This is the process itself, or the ancestor that has a runtime. */
NEVER_NULL const struct process *runtime_holder(const struct processes *processes,
                                                const struct process *process);

/* "Python 3.11 cannot log its functions; 3.12 can.", or NULL if that is not the trouble. Free it.
 */
char *runtime_too_old(const struct processes *processes, const struct process *process);
bool ran_with_collector(const struct processes *processes, const struct process *process);
/* What to tell the user of a process that logged no code. Free it. */
NEVER_NULL char *runtime_advice(const struct processes *processes, const struct process *process);

#endif
