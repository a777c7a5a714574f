#include "record/environment.h"

#include <unistd.h>

#include "base/file.h"

#ifndef JITDUMP_HELPER_DIR
#define JITDUMP_HELPER_DIR "../lib/jitdump"
#endif

static const char *users_value(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

void environment_set(struct environment *environment, const char *name, char *value)
{
    struct variable *variable = ARRAY_PUSH(&environment->variables);
    variable->name = name;
    variable->value = value;
}

void environment_suggest(struct environment *environment, const char *name, char *value)
{
    if (users_value(name))
        free(value);
    else
        environment_set(environment, name, value);
}

void environment_prepend(struct environment *environment, const char *name, char *value,
                         char separator)
{
    const char *rest = users_value(name);
    environment_set(environment, name,
                    rest ? string_format("%s%c%s", value, separator, rest) : value);
    if (rest)
        free(value);
}

void environment_apply(const struct environment *environment)
{
    ARRAY_FOR_EACH(variable, &environment->variables)
        setenv(variable->name, variable->value, 1);
}

void environment_free(struct environment *environment)
{
    ARRAY_FOR_EACH(variable, &environment->variables)
        free(variable->value);
    free(environment->variables.items);
}

char *find_helper(const char *name)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return NULL;
    char *directory = path_directory(program);
    char *path = string_format("%s/%s/%s", JITDUMP_HELPER_DIR[0] == '/' ? "" : directory,
                               JITDUMP_HELPER_DIR, name);
    char *found = realpath(path, NULL);
    free(path);
    free(directory);
    free(program);
    return found;
}
