/*
 * Once any agent is loaded, HotSpot tells JVMTI of every switch between virtual threads. A flag
 * stops that, but cannot go on the command line, since a JVM that lacks it would not start. So it
 * is set through the tables in which HotSpot describes its own data to debuggers.
 */
#include "agents/jvm/virtual_threads.h"

#include <stdbool.h>

#include "agents/jvm/vm_structs.h"

#define FLAG "DoJVMTIVirtualThreadTransitions"

static bool is_another_agent(const char *argument)
{
    static const char *const options[] = {"-agentlib:", "-agentpath:", "-javaagent:", "-Xrun"};
    for (size_t i = 0; i < sizeof options / sizeof options[0]; i++)
        if (strncmp(argument, options[i], strlen(options[i])) == 0)
            return !strstr(argument, "jitdump-jvm");
    return false;
}

/* A debugger needs the notices, and with any other agent the JVM pays for them without us too. */
static bool may_set_flag(void)
{
    char **const *arguments = vm_static_field("Arguments", "_jvm_args_array");
    const int *count = vm_static_field("Arguments", "_num_jvm_args");
    if (!arguments || !count)
        return false;
    for (int i = 0; i < *count; i++)
        if (is_another_agent((*arguments)[i]) || strstr((*arguments)[i], FLAG))
            return false;
    return true;
}

void spare_virtual_threads(void)
{
    bool *flag = vm_flag(FLAG);
    if (flag && may_set_flag())
        *flag = false;
}
