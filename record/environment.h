/* Changes to the environment of the command that is recorded. */
#ifndef RECORD_ENVIRONMENT_H
#define RECORD_ENVIRONMENT_H

#include "base/array.h"

struct variable {
    const char *name;
    char *value;
};

/* All zeros changes nothing. */
struct environment {
    ARRAY(struct variable) variables;
};

/* These three take over `value`. */
void environment_set(struct environment *environment, const char *name, char *value);
/* Leaves alone what the user has set. */
void environment_suggest(struct environment *environment, const char *name, char *value);
/* Puts `value` before what the user has set, so that the user's options have the last word. */
void environment_prepend(struct environment *environment, const char *name, char *value,
                         char separator);

void environment_apply(const struct environment *environment);
void environment_free(struct environment *environment);

#endif
