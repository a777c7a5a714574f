#include "record/runtimes.h"

#include <string.h>

#include "base/files/file.h"
#include "base/text.h"
#include "record/helpers.h"

const char *const runtime_names[RUNTIME_COUNT] = {
    [RUNTIME_NODE] = "node",     [RUNTIME_PYTHON] = "python",       [RUNTIME_DOTNET] = "dotnet",
    [RUNTIME_ERLANG] = "erlang", [RUNTIME_JULIA] = "julia",         [RUNTIME_JAVA] = "java",
    [RUNTIME_PHP] = "php",       [RUNTIME_JITWRITER] = "jitwriter",
};

enum runtime runtime_of_program(const char *path)
{
    static const struct {
        const char *name;
        enum runtime runtime;
    } programs[] = {
        {"node", RUNTIME_NODE},     {"nodejs", RUNTIME_NODE}, {"python", RUNTIME_PYTHON},
        {"dotnet", RUNTIME_DOTNET}, {"erl", RUNTIME_ERLANG},  {"escript", RUNTIME_ERLANG},
        {"elixir", RUNTIME_ERLANG}, {"julia", RUNTIME_JULIA}, {"java", RUNTIME_JAVA},
        {"php", RUNTIME_PHP},
    };
    const char *name = path_base(path);
    for (size_t i = 0; i < LENGTH_OF(programs); i++) {
        if (!text_starts_with(name, programs[i].name))
            continue;
        const char *version = name + strlen(programs[i].name);
        if (!version[strspn(version, "0123456789.")])
            return programs[i].runtime;
    }
    return RUNTIME_COUNT;
}

static void suggest(struct environment *environment, const char *name, const char *value)
{
    environment_suggest(environment, name, string_copy(value));
}

static void add_options(struct environment *environment, const char *name, const char *options)
{
    environment_prepend(environment, name, string_copy(options), ' ');
}

static void choose_dump_directory(struct environment *environment,
                                  const struct workspace *workspace)
{
    suggest(environment, "JITDUMPDIR", workspace->directory.path);
}

static bool switch_on_java(const struct workspace *workspace, struct environment *environment,
                           struct error *error)
{
    char *agent = find_helper("libjitdump-jvm.so");
    /* The JVM takes an equals sign for the start of the agent's options. */
    bool usable = agent && !strpbrk(agent, "\"=");
    if (usable) {
        const char *quote = strpbrk(agent, " \t\n'") ? "\"" : "";
        environment_prepend(
            environment, "JAVA_TOOL_OPTIONS",
            string_format("%s-agentpath:%s%s -XX:+PreserveFramePointer", quote, agent, quote), ' ');
        choose_dump_directory(environment, workspace);
    } else {
        error_describe(error, agent, NO_OFFSET, "%s",
                       agent ? "the JVM cannot load an agent from such a path; install it elsewhere"
                             : "the JVM agent is not installed; build jitdump with a JDK present");
    }
    free(agent);
    return usable;
}

static bool switch_on_php(struct environment *environment, struct error *error)
{
    char *settings = find_helper("php-jitdump.ini");
    if (!settings)
        return FAIL(error, "php-jitdump.ini", NO_OFFSET, "is not installed; install jitdump again");
    char *directory = path_directory(settings);
    free(settings);
    /* An empty entry stands for PHP's own directory, and an empty list for none. */
    environment_append(environment, "PHP_INI_SCAN_DIR",
                       string_format("%s%s", getenv("PHP_INI_SCAN_DIR") ? "" : ":", directory),
                       ':');
    free(directory);
    return true;
}

bool runtime_switch_on(enum runtime runtime, const struct workspace *workspace,
                       struct environment *environment, struct error *error)
{
    switch (runtime) {
    case RUNTIME_NODE:
        add_options(environment, "NODE_OPTIONS", "--perf-prof --interpreted-frames-native-stack");
        break;
    case RUNTIME_PYTHON:
        suggest(environment, "PYTHON_PERF_JIT_SUPPORT", "1");
        break;
    case RUNTIME_DOTNET:
        suggest(environment, "DOTNET_PerfMapEnabled", "2");
        /* By default, .NET 10 stops logging at its first block of stubs. */
        suggest(environment, "DOTNET_PerfMapStubGranularity", "2");
        break;
    case RUNTIME_ERLANG:
        add_options(environment, "ERL_AFLAGS", "+JPperf true");
        break;
    case RUNTIME_JULIA:
        suggest(environment, "ENABLE_JITPROFILING", "1");
        choose_dump_directory(environment, workspace);
        break;
    case RUNTIME_JAVA:
        return switch_on_java(workspace, environment, error);
    case RUNTIME_PHP:
        return switch_on_php(environment, error);
    case RUNTIME_JITWRITER:
        suggest(environment, "JITWRITER_ENABLE", "1");
        choose_dump_directory(environment, workspace);
        break;
    case RUNTIME_COUNT:
        break;
    }
    return true;
}
