/* The way into Node: its inspector loads the V8 agent, which logs until the lease ends. */
#include <jansson.h>

#include "base/embed.h"
#include "record/attach/node/port.h"

#define AGENT "libjitdump-v8.so"
#define AGENT_KEY "jitdump " JITDUMP_VERSION
#define OLDEST_NODE 20
/* V8 walks its whole heap to report the existing code. */
#define LOGGING_MS 60000u
#define WORKERS_MS 2000u

EMBED(node_start_script, "record/attach/node/start.js");

static enum entry check_release(struct inspector *inspector, struct error *error)
{
    char *version =
        inspector_evaluate(inspector, "process.versions.node", deadline_in(PATIENCE_MS), error);
    enum entry entry = !version                                  ? ENTRY_FAILED
                       : strtol(version, NULL, 10) < OLDEST_NODE ? ENTRY_REFUSED
                                                                 : ENTRY_MADE;
    if (entry == ENTRY_REFUSED)
        error_describe(error, inspector->process->label, NO_OFFSET,
                       "Node %.20s cannot start to log while it runs, but %d can; restart it under "
                       "'jitdump record'",
                       version, OLDEST_NODE);
    free(version);
    return entry;
}

static enum entry start_agent(struct inspector *inspector, const char *agent, const char *folder,
                              struct error *error)
{
    json_t *list = json_pack("[sss]", AGENT_KEY, agent, folder);
    char *arguments = list ? json_dumps(list, 0) : NULL;
    json_decref(list);
    if (!arguments) {
        error_describe(error, folder, NO_OFFSET, "Node cannot open it, since it is not UTF-8");
        return ENTRY_REFUSED;
    }
    char *call =
        string_format("(() => {%s\nreturn switchOn(...%s);})()", node_start_script, arguments);
    char *failure = inspector_evaluate(inspector, call, deadline_in(LOGGING_MS), error);
    enum entry entry = !failure ? ENTRY_FAILED : *failure ? ENTRY_REFUSED : ENTRY_MADE;
    if (entry == ENTRY_REFUSED)
        error_describe(error, inspector->process->label, NO_OFFSET,
                       "cannot start the agent: %.500s; restart it under 'jitdump record'",
                       failure);
    free(failure);
    free(call);
    free(arguments);
    return entry;
}

/* One that is blocked in a call starts to log when it next runs. */
static void wait_for_workers(struct inspector *inspector)
{
    static const char count[] = "`${process[Symbol.for('" AGENT_KEY "')].waiting.size}`";
    struct deadline deadline = deadline_in(WORKERS_MS);
    struct error ignored;
    for (bool must_wait = true; must_wait;) {
        char *waiting = inspector_evaluate(inspector, count, deadline, &ignored);
        must_wait = waiting && strcmp(waiting, "0") != 0 &&
                    reach_pause(inspector->process, deadline, &ignored);
        free(waiting);
    }
}

static enum entry switch_on(struct visit *visit, struct error *error)
{
    const struct running *process = visit->process;
    if (!visit->request->may_open_inspector) {
        error_describe(error, process->label, NO_OFFSET,
                       "Node starts to log only through its inspector; add --inspector to let "
                       "jitdump open that local port for a moment");
        return ENTRY_REFUSED;
    }
    char *agent = foothold_create(&visit->foothold, process, error)
                      ? foothold_add_helper(&visit->foothold, process, AGENT, error)
                      : NULL;
    if (!agent)
        return ENTRY_REFUSED;
    struct node_port port;
    enum entry entry = node_port_enter(&port, process, error);
    if (entry == ENTRY_MADE)
        entry = check_release(&port.inspector, error);
    if (entry == ENTRY_MADE)
        entry = start_agent(&port.inspector, agent, visit->foothold.path, error);
    if (entry == ENTRY_MADE)
        wait_for_workers(&port.inspector);
    node_port_leave(&port);
    free(agent);
    return entry;
}

const struct way_in node_way_in = {.switch_on = switch_on};
