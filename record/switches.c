#include "record/switches.h"

#include <string.h>

#include "agents/collector/settings.h"
#include "base/files/file.h"
#include "record/helpers.h"

static bool add_jvm_agent(const struct runtime_switch *step, struct environment *environment,
                          struct error *error)
{
    char *agent = find_helper(step->value);
    /* The JVM takes an equals sign for the start of the agent's options. */
    bool usable = agent && !strpbrk(agent, "\"=");
    if (usable) {
        environment_withdraw(JAVA_OPTIONS, getenv(step->variable));
        const char *quote = strpbrk(agent, " \t\n'") ? "\"" : "";
        environment_set(environment, step->variable,
                        string_format("%s-agentpath:%s=stacks%s -XX:+PreserveFramePointer", quote,
                                      agent, quote));
    } else {
        error_describe(error, agent, NO_OFFSET, "%s",
                       agent ? "the JVM cannot load an agent from such a path; install it elsewhere"
                             : "the JVM agent is not installed; build jitdump with a JDK present");
    }
    free(agent);
    return usable;
}

static bool add_helper(const struct runtime_switch *step, struct environment *environment,
                       struct error *error)
{
    char *helper = find_helper(step->value);
    if (!helper)
        return FAIL(error, step->value, NO_OFFSET, "is not installed; install jitdump again");
    if (step->kind == SWITCH_HELPER) {
        environment_set(environment, step->variable, helper);
        return true;
    }
    char *directory = path_directory(helper);
    free(helper);
    /* An empty entry stands for PHP's own directory, and an empty list for none. */
    environment_append(environment, step->variable,
                       string_format("%s%s", getenv(step->variable) ? "" : ":", directory), ':');
    free(directory);
    return true;
}

static bool apply(const struct runtime_switch *step, const struct workspace *workspace,
                  struct environment *environment, struct error *error)
{
    switch (step->kind) {
    case SWITCH_VALUE:
        environment_suggest(environment, step->variable, string_copy(step->value));
        break;
    case SWITCH_OPTIONS:
    case SWITCH_LIST:
        environment_prepend(environment, step->variable, string_copy(step->value),
                            step->kind == SWITCH_LIST ? ',' : ' ');
        break;
    case SWITCH_DUMP_FOLDER:
        environment_suggest(environment, step->variable, string_copy(workspace->directory.path));
        break;
    case SWITCH_JVM_AGENT:
        return add_jvm_agent(step, environment, error);
    case SWITCH_PHP_SETTINGS:
    case SWITCH_HELPER:
        return add_helper(step, environment, error);
    }
    return true;
}

bool runtime_switch_on(const struct runtime *runtime, const struct workspace *workspace,
                       struct environment *environment, struct error *error)
{
    for (const struct runtime_switch *step = runtime->switches; step->variable; step++)
        if (!apply(step, workspace, environment, error))
            return false;
    return true;
}
