#include "record/request.h"

#include <string.h>

#include "record/launchers.h"

void request_tell(const struct record_request *request, enum news kind, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *text = string_vformat(format, values);
    va_end(values);
    request->tell(request->listener, kind, text);
    free(text);
}

/* Nothing tells beforehand how deep its stacks are, and a recording is too brief to find out. */
static void settle_for_running(struct record_request *request)
{
    if (!request->chose_runtimes)
        request->runtimes = ALL_RUNTIMES;
    if (!request->chose_call_graph)
        request->call_graph = CALL_GRAPH_DWARF;
}

void request_settle(struct record_request *request)
{
    if (!request->command) {
        settle_for_running(request);
        return;
    }
    const struct runtime *named = runtime_of_command(request->command[0]);
    if (!request->chose_runtimes)
        request->runtimes = named ? 0 : ALL_RUNTIMES;
    /* A runtime that has no command of its own may be inside any other. */
    for (size_t i = 0; !request->chose_runtimes && i < runtime_count; i++)
        if (&runtimes[i] == named || (!runtimes[i].commands[0] && !runtimes[i].starts_others))
            request->runtimes |= 1u << i;
    const struct runtime *behind =
        request->chose_call_graph ? NULL : runtime_behind(request->command);
    if (behind && behind->needs_copied_stacks)
        request->call_graph = CALL_GRAPH_DWARF;
}
