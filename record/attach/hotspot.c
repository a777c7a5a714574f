/* HotSpot loads our agent when its attach listener is told to. The agent watches the lease. */
#include <unistd.h>

#include "base/text.h"
#include "record/attach/hotspot_listener.h"
#include "record/attach/reach.h"

#define AGENT "libjitdump-jvm.so"
#ifdef __x86_64__
#define AGENT_SIZES_FRAMES true
#else
#define AGENT_SIZES_FRAMES false
#endif

/* A status of the listener's, and then the agent's; JDK 8 gives the latter bare. */
static bool tells_of_success(const char *answer)
{
    return text_starts_with(answer, "0\nreturn code: 0\n") || strcmp(answer, "0\n0\n") == 0;
}

static enum entry read_answer(const struct running *process, int socket, struct error *error)
{
    char answer[512] = "";
    if (await_logging(process, socket, answer, sizeof answer - 1, error) < 0)
        return ENTRY_FAILED;
    if (tells_of_success(answer))
        return ENTRY_MADE;
    char *cause = answer + strcspn(answer, "\n");
    for (char *end; (end = strchr(cause, '\n'));)
        *end = end[1] ? ' ' : '\0';
    return refuse_entry(process, error, "the JVM did not load the agent:%s", cause);
}

static enum entry load(const struct visit *visit, const char *agent, struct error *error)
{
    const struct running *process = visit->process;
    int socket;
    enum entry entry = hotspot_connect(process, &socket, error);
    if (entry != ENTRY_MADE)
        return entry;
    char *options = string_format("leased,stacks,%s", visit->foothold.path);
    /* The protocol's version and the command; "true" passes the name to dlopen() as it is. */
    const char *words[] = {"1", "load", agent, "true", options};
    struct buffer command = {0};
    for (size_t i = 0; i < LENGTH_OF(words); i++)
        buffer_string(&command, words[i]);
    entry =
        reach_send(process, socket, command.items, command.count, deadline_in(PATIENCE_MS), error)
            ? read_answer(process, socket, error)
            : ENTRY_FAILED;
    free(command.items);
    free(options);
    close(socket);
    return entry;
}

static enum entry switch_on(struct visit *visit, struct error *error)
{
    enum call_graph call_graph = visit->request->call_graph;
    if (call_graph == CALL_GRAPH_FP || (call_graph == CALL_GRAPH_DWARF && !AGENT_SIZES_FRAMES))
        request_tell(visit->request, NEWS_WARNING,
                     "%s: its callers will be right only if it has -XX:+PreserveFramePointer",
                     visit->process->label);
    if (!foothold_create(&visit->foothold, visit->process, error))
        return running_check(visit->process, error) ? ENTRY_REFUSED : ENTRY_FAILED;
    /* An agent cannot be unloaded, so one from an earlier visit is used again, by its soname. */
    enum entry entry =
        running_mapping_named(visit->process, AGENT) ? load(visit, AGENT, error) : ENTRY_REFUSED;
    if (entry != ENTRY_REFUSED)
        return entry;
    char *agent = foothold_add_helper(&visit->foothold, visit->process, AGENT, error);
    entry = agent ? load(visit, agent, error) : ENTRY_REFUSED;
    free(agent);
    return entry;
}

/* The agent unmaps its dump last. */
static bool switch_off(struct visit *visit, struct error *error)
{
    for (struct deadline deadline = deadline_in(PATIENCE_MS); maps_a_dump(visit->process);)
        if (!reach_pause(visit->process, deadline, error))
            return false;
    return true;
}

const struct way_in hotspot_way_in = {.switch_on = switch_on, .switch_off = switch_off};
