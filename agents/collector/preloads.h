/*
 * Gives each new program the LD_PRELOAD that suits it.
 *
 * Our libraries are taken out for one that cannot load them, whose loader would complain. They are
 * put back if a script has replaced the variable. The new program's collector then restores the
 * script's value, since a program may run itself again until it finds just that.
 */
#ifndef AGENTS_COLLECTOR_PRELOADS_H
#define AGENTS_COLLECTOR_PRELOADS_H

#include <stdbool.h>
#include <stddef.h>

struct preload_change {
    enum {
        PRELOADS_KEPT,
        PRELOADS_REMOVED,
        PRELOADS_PUT_BACK,
    } kind;
    size_t room; /* for the changed environment */
};

/* These three are safe after vfork(). */
struct preload_change preloads_plan(const char *program, bool search_path,
                                    char *const *environment);
char **preloads_change(struct preload_change change, const char *program, char *const *environment,
                       void *room);
/* Whether it will load the sampler, as far as its file and the environment show. */
bool preloads_reach_sampler(const char *program, bool search_path, char *const *environment);

/* As a program starts: changes its own environment, so that it passes on what it should. */
void preloads_hide_return(bool (*starts_programs_unseen)(void));
void preloads_leave(const char *program);

/* For a function that starts `program` with `environ`, which is changed in place meanwhile. */
struct preload_loan {
    char *own;
    char *lent;
};
struct preload_loan preloads_lend(const char *program);
void preloads_end_loan(struct preload_loan loan);

#endif
