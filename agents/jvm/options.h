/* What follows the agent's path and an equals sign. */
#ifndef AGENTS_JVM_OPTIONS_H
#define AGENTS_JVM_OPTIONS_H

#include <stdbool.h>

struct agent_options {
    bool is_verbose;
    bool wants_stacks;
    bool is_leased; /* see lease.h */
    bool has_unknown_word;
    const char *directory; /* in the text, or NULL */
};

/*
 * Words and then a directory, with commas between; jcmd would cut NAME=VALUE at the "=". The
 * directory comes last, so that it may have commas of its own. `text` may be NULL.
 */
struct agent_options read_options(const char *text);

#endif
