/* Changes to the environment of the command that is recorded. */
#ifndef RECORD_ENVIRONMENT_H
#define RECORD_ENVIRONMENT_H

#include "base/array.h"

/* What is there already is joined only as the command starts: it may hold secrets. */
struct variable {
    const char *name;
    char *value;
    enum {
        VARIABLE_SET,
        VARIABLE_PREPEND,
        VARIABLE_APPEND
    } change;
    char separator;
};

/* All zeros changes nothing. */
struct environment {
    ARRAY(struct variable) variables;
};

/* These four take over `value`. */
void environment_set(struct environment *environment, const char *name, char *value);
/* Leaves alone what the user has set. */
void environment_suggest(struct environment *environment, const char *name, char *value);
/* Puts `value` before what the user has set, so that the user's options have the last word. */
void environment_prepend(struct environment *environment, const char *name, char *value,
                         char separator);
void environment_append(struct environment *environment, const char *name, char *value,
                        char separator);

/*
 * Takes `part`, and a separator beside it, out of what this process inherited. An outer `record`
 * may have put a helper of another build there, which would do the work of ours a second time.
 */
void environment_withdraw(const char *name, const char *part);

/* What is set or added, or NULL. */
const char *environment_value(const struct environment *environment, const char *name);
/* NAME=VALUE, with $NAME standing for the user's part. Free it. */
NEVER_NULL char *variable_describe(const struct variable *variable);

void environment_apply(const struct environment *environment);
void environment_free(struct environment *environment);

#endif
