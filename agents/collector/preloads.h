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

/* Another thread may change the environment, so this holds what `room` was measured for. */
struct preload_change {
    enum {
        PRELOADS_KEPT,
        PRELOADS_REMOVED,
        PRELOADS_PUT_BACK,
        PRELOADS_RESPELLED, /* see ANY_PLATFORM */
    } kind;
    const char *libraries; /* these three are values, or NULL */
    const char *ours;
    const char *asan_options; /* "" if unset, and NULL unless they need ours */
    bool has_sampler_settings;
    bool is_for_any_platform;
    size_t entry_count;
    size_t room; /* for the changed environment, or 0 if it suits the program */
};

/* These three are safe after vfork(). */
struct preload_change preloads_plan(const char *program, bool search_path,
                                    char *const *environment);
char **preloads_change(struct preload_change change, const char *program, char *const *environment,
                       void *room);
/* Whether it will load the sampler, as far as its file and the environment show. */
bool preloads_reach_sampler(const char *program, bool search_path, char *const *environment);

/* As a program starts: changes its own environment, so that it passes on what it should. */
void preloads_settle(bool starts_programs_unseen);
void preloads_leave(const char *program);

/*
 * For system() and popen(), which take `environ`. Gives a line that runs `line` with our libraries
 * put back, or NULL if none is needed. Free it.
 */
char *preloads_for_shell(const char *line);

#endif
