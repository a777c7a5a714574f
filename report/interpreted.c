#include "report/interpreted.h"

#include <string.h>

#include "jitdump/layout.h"
#include "jitdump/v8_names.h"

#define NOTABLE_PERCENT 3u

static bool is_named(const struct profile *profile, uint32_t node, const char *name)
{
    return strcmp(function_name(profile, node_location(profile, node)->function), name) == 0;
}

bool stands_for_interpreted(const struct profile *profile, uint32_t function)
{
    const char *name = function_name(profile, function);
    return strcmp(name, JITDUMP_INTERPRETER) == 0 || strcmp(name, V8_INTERPRETER) == 0;
}

/* HotSpot enters Java through call_stub, and where methods have names, one of them comes next. */
const char *interpreted_methods_note(const struct profile *profile)
{
    if (string_set_find(&profile->strings, JITDUMP_INTERPRETER) == NO_INDEX)
        return NULL;
    bool *lacks_name = memory_zeroed(profile->nodes.count + 1, sizeof *lacks_name);
    for (uint32_t node = 0; node < profile->nodes.count; node++) {
        uint32_t parent = profile->nodes.items[node].parent;
        lacks_name[node] = parent != NO_INDEX &&
                           (lacks_name[parent] || (is_named(profile, node, JITDUMP_INTERPRETER) &&
                                                   is_named(profile, parent, "call_stub")));
    }
    uint64_t samples = 0;
    ARRAY_FOR_EACH(stack, &profile->stacks)
        samples += lacks_name[stack->leaf] ? stack->cost.samples : 0;
    free(lacks_name);
    return samples * 100 > profile->total.samples * NOTABLE_PERCENT
               ? "Java's interpreted methods, which are all called Interpreter. Their names need "
                 "x86-64, copied stacks and the agent's option 'stacks'"
               : NULL;
}
