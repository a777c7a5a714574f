#include "record/environment.h"

#include <stdbool.h>
#include <string.h>

static const char *users_value(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void add(struct environment *environment, struct variable variable)
{
    const char *present = environment_value(environment, variable.name);
    if (present && strcmp(present, variable.value) == 0)
        free(variable.value);
    else
        *ARRAY_PUSH(&environment->variables) = variable;
}

void environment_set(struct environment *environment, const char *name, char *value)
{
    add(environment, (struct variable){name, value, VARIABLE_SET, '\0'});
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
    add(environment, (struct variable){name, value, VARIABLE_PREPEND, separator});
}

void environment_append(struct environment *environment, const char *name, char *value,
                        char separator)
{
    add(environment, (struct variable){name, value, VARIABLE_APPEND, separator});
}

void environment_withdraw(const char *name, const char *part)
{
    const char *value = users_value(name);
    const char *start = value && part && *part ? strstr(value, part) : NULL;
    if (!start)
        return;
    const char *end = start + strlen(part);
    int kept = (int)(start - value) - (!*end && start > value);
    char *rest = string_format("%.*s%s", kept, value, end + (*end != '\0'));
    setenv(name, rest, 1);
    free(rest);
}

const char *environment_value(const struct environment *environment, const char *name)
{
    ARRAY_FOR_EACH(variable, &environment->variables)
        if (strcmp(variable->name, name) == 0)
            return variable->value;
    return NULL;
}

static char *joined(const struct variable *variable, const char *rest)
{
    if (variable->change == VARIABLE_SET || !users_value(variable->name))
        return string_copy(variable->value);
    bool is_first = variable->change == VARIABLE_PREPEND;
    return string_format("%s%c%s", is_first ? variable->value : rest, variable->separator,
                         is_first ? rest : variable->value);
}

char *variable_describe(const struct variable *variable)
{
    char *reference = string_format("$%s", variable->name);
    char *value = joined(variable, reference);
    char *text = string_format("%s=%s", variable->name, value);
    free(value);
    free(reference);
    return text;
}

void environment_apply(const struct environment *environment)
{
    ARRAY_FOR_EACH(variable, &environment->variables) {
        char *value = joined(variable, users_value(variable->name));
        setenv(variable->name, value, 1);
        free(value);
    }
}

void environment_free(struct environment *environment)
{
    ARRAY_FOR_EACH(variable, &environment->variables)
        free(variable->value);
    free(environment->variables.items);
}
