/* Reads an environment without getenv(), which the collector and some programs replace. */
#ifndef AGENTS_COLLECTOR_VARIABLES_H
#define AGENTS_COLLECTOR_VARIABLES_H

#include <string.h>

/* NULL if the entry is another variable's. */
static inline char *value_of(char *entry, const char *name)
{
    size_t length = strlen(name);
    return strncmp(entry, name, length) == 0 && entry[length] == '=' ? entry + length + 1 : NULL;
}

static inline char *variable_in(char *const *environment, const char *name)
{
    char *value = NULL;
    for (; environment && *environment && !value; environment++)
        value = value_of(*environment, name);
    return value;
}

#endif
