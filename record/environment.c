#include "record/environment.h"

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
