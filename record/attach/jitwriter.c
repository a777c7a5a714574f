/* The way into a runtime that has called jitwriter_listen(). It logs while we stay connected. */
#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "jitdump/layout.h"
#include "record/attach/reach.h"
#include "record/attach/sockets.h"
#include "record/attach/way_in.h"

#define MOST_LISTENERS 8u /* a process may hold several runtimes */

struct connections {
    size_t count;
    int sockets[MOST_LISTENERS];
};

static bool recognises(const struct running *process)
{
    listeners found = abstract_listeners_of(process, JITDUMP_LISTENER_PREFIX);
    free(found.items);
    return found.count;
}

static enum entry ask(struct visit *visit, const struct listener *listener, struct error *error)
{
    const struct running *process = visit->process;
    const char *folder = visit->foothold.path;
    struct connections *connections = visit->state;
    struct deadline deadline = deadline_in(PATIENCE_MS);
    int socket = reach_connect(process, &listener->address, listener->size, deadline);
    if (socket < 0)
        return refuse_entry(process, error, "cannot connect to its libjitwriter: %s",
                            strerror(errno));
    connections->sockets[connections->count++] = socket;
    char answer[1024] = "?";
    if (!reach_send(process, socket, folder, strlen(folder) + 1, deadline, error) ||
        await_logging(process, socket, answer, 1, error) < 0)
        return ENTRY_FAILED;
    if (!*answer)
        return ENTRY_MADE;
    await_logging(process, socket, answer + 1, sizeof answer - 2, error);
    return refuse_entry(process, error, "its libjitwriter will not log: %s",
                        answer[1] ? answer : "run jitdump as root or as its user");
}

/* The other end closes once the runtime has let go of its writer. */
static bool switch_off(struct visit *visit, struct error *error)
{
    struct connections *connections = visit->state;
    struct deadline deadline = deadline_in(PATIENCE_MS);
    bool is_off = true;
    while (connections->count) {
        int socket = connections->sockets[--connections->count];
        char byte;
        shutdown(socket, SHUT_WR);
        is_off &= reach_receive(visit->process, socket, &byte, 1, deadline, error) >= 0;
        close(socket);
    }
    return is_off;
}

static enum entry switch_on(struct visit *visit, struct error *error)
{
    struct connections *connections = visit->state = memory_zeroed(1, sizeof *connections);
    if (!foothold_create(&visit->foothold, visit->process, error))
        return ENTRY_REFUSED;
    listeners found = abstract_listeners_of(visit->process, JITDUMP_LISTENER_PREFIX);
    enum entry entry = found.count ? ENTRY_MADE
                                   : refuse_entry(visit->process, error,
                                                  "its runtime does not call jitwriter_listen()");
    for (size_t i = 0; entry == ENTRY_MADE && i < found.count && i < MOST_LISTENERS; i++)
        entry = ask(visit, &found.items[i], error);
    while (entry != ENTRY_MADE && connections->count)
        close(connections->sockets[--connections->count]);
    free(found.items);
    return entry;
}

const struct way_in jitwriter_way_in = {
    .recognises = recognises, .switch_on = switch_on, .switch_off = switch_off};
