#include "record/attach/node/port.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <unistd.h>

#include "record/attach/node/listener.h"
#include "record/attach/node/start_options.h"
#include "record/attach/node/wake.h"

#define USUAL_OPENING_MS 200u
#define CLOSING_MS 1000u
#define TURN_MS 30000u
#define LINGERING_MS (3600u * 1000)
#define LONG_PAUSE_MS 200

#define OPEN_IT_YOURSELF "open its inspector in another way, as by node --inspect"

static bool has_inode(const listeners *list, uint64_t inode)
{
    ARRAY_FOR_EACH(listener, list)
        if (listener->inode == inode)
            return true;
    return false;
}

/* The program's own ports get no request, so only the options can tell which is the inspector's. */
static bool find_open(struct node_port *port, const struct node_options *options)
{
    bool is_oldest = options->opens_at_start && !options->port;
    ARRAY_FOR_EACH(listener, &port->before)
        if (is_oldest ? !port->found.inode || listener->inode < port->found.inode
                      : listener->port == options->port)
            port->found = *listener;
    return port->found.inode;
}

/* A program may have set process.debugPort. But one that appears late may be its own. */
static bool find_new(struct node_port *port, bool is_late)
{
    listeners now = tcp_listeners_of(port->process);
    bool may_be_any = !is_late || !port->expected;
    ARRAY_FOR_EACH(listener, &now)
        if (!has_inode(&port->before, listener->inode) &&
            (listener->port == port->expected ||
             (may_be_any && !port->found.inode && listener->is_loopback)))
            port->found = *listener;
    free(now.items);
    return port->found.inode;
}

static bool is_open(const struct node_port *port)
{
    listeners now = tcp_listeners_of(port->process);
    bool is_there = has_inode(&now, port->found.inode);
    free(now.items);
    return is_there;
}

/* Returns NULL if SIGUSR1 would open the inspector, to us alone, and do nothing else. */
static const char *reason_not_to_signal(const struct running *process,
                                        const struct node_options *options)
{
    if (!running_handles(process, SIGUSR1))
        return "it does not open its inspector on SIGUSR1; " OPEN_IT_YOURSELF;
    if (options->is_public)
        return "its --inspect-port would open the inspector to other hosts; if that is safe, send "
               "it SIGUSR1 yourself";
    if (options->hides_id)
        return "its --inspect-publish-uid hides the inspector; add 'http' to that option";
    if (loopback_port_is_taken(process, options->port))
        return "another process has the port of its inspector; end that one, or restart this one "
               "with --inspect-port=0";
    switch (node_own_listener(process, SIGUSR1)) {
    case LISTENER_PRESENT:
        return "the program has a listener of its own for SIGUSR1; " OPEN_IT_YOURSELF;
    case LISTENER_UNKNOWN:
        return "its memory cannot be read, to see that the program has no listener of its own for "
               "SIGUSR1; run jitdump as root, or open its inspector yourself";
    default:
        return NULL;
    }
}

static enum entry open_by_signal(struct node_port *port, const struct node_options *options,
                                 struct error *error)
{
    const struct running *process = port->process;
    const char *reason = reason_not_to_signal(process, options);
    if (!running_check(process, error))
        return ENTRY_FAILED;
    if (reason) {
        error_describe(error, process->label, NO_OFFSET, "%s", reason);
        return ENTRY_REFUSED;
    }
    enum entry entry = node_wake(process, error);
    if (entry != ENTRY_MADE)
        return entry;
    port->must_close = true;
    struct deadline deadline = deadline_in(PATIENCE_MS);
    for (struct deadline soon = deadline_in(USUAL_OPENING_MS); !find_new(port, false);) {
        /* The table of sockets is costly to read. */
        if (!deadline_milliseconds_left(soon))
            poll(NULL, 0, LONG_PAUSE_MS);
        if (reach_pause(process, deadline, error))
            continue;
        if (running_check(process, error))
            error_describe(
                error, process->label, NO_OFFSET,
                "has not opened its inspector; its main thread may be blocked, its loopback "
                "interface down, or the inspector open on a port that its options do not give");
        return ENTRY_FAILED;
    }
    return ENTRY_MADE;
}

/* Processes in one network namespace all want the same port, so their guardians take turns. */
static int take_turn(const struct running *process)
{
    int network = openat(process->proc, "ns/net", O_RDONLY | O_CLOEXEC);
    struct deadline deadline = deadline_in(TURN_MS);
    struct error ignored;
    while (network >= 0 && flock(network, LOCK_EX | LOCK_NB) != 0 &&
           reach_pause(process, deadline, &ignored))
        continue;
    return network;
}

enum entry node_port_enter(struct node_port *port, const struct running *process,
                           struct error *error)
{
    struct node_options options = node_options_of(process);
    int turn = options.port ? take_turn(process) : -1;
    *port = (struct node_port){.process = process,
                               .turn = turn,
                               .inspector = {.socket = -1},
                               .expected = options.port,
                               .before = tcp_listeners_of(process)};
    enum entry entry =
        find_open(port, &options) ? ENTRY_MADE : open_by_signal(port, &options, error);
    if (entry != ENTRY_MADE)
        return entry;
    return inspector_connect(&port->inspector, process, &port->found, deadline_in(PATIENCE_MS),
                             error)
               ? ENTRY_MADE
               : ENTRY_FAILED;
}

/* From inside, while we are connected: if we left first, Node would print two more lines. */
static bool close_port(struct node_port *port, struct deadline deadline)
{
    struct error ignored;
    if (port->inspector.last_id == 0 ||
        !inspector_post(&port->inspector, "process._debugEnd()", &ignored))
        return false;
    while (is_open(port))
        if (!reach_pause(port->process, deadline, &ignored))
            return false;
    return true;
}

static void linger(struct node_port *port)
{
    struct deadline deadline = deadline_in(LINGERING_MS);
    struct pollfd end = {port->process->pidfd, POLLIN, 0};
    struct error ignored;
    while (deadline_milliseconds_left(deadline) && poll(&end, 1, LONG_PAUSE_MS) == 0) {
        if (!port->found.inode && !find_new(port, true))
            continue;
        if (is_open(port) &&
            inspector_connect(&port->inspector, port->process, &port->found, deadline, &ignored)) {
            free(inspector_evaluate(&port->inspector, "''", deadline, &ignored));
            close_port(port, deadline_in(PATIENCE_MS));
        }
        return;
    }
}

/* It must keep nobody waiting for the end of a pipe or of a lock. */
static void close_all_but(const struct running *process)
{
    for (int fd = 0; fd < FD_SETSIZE; fd++)
        if (fd != process->pidfd && fd != process->proc && fd != process->root)
            close(fd);
}

void node_port_leave(struct node_port *port)
{
    bool is_done = !port->must_close || close_port(port, deadline_in(CLOSING_MS));
    inspector_disconnect(&port->inspector);
    if (port->turn >= 0)
        close(port->turn);
    if (!is_done && !running_has_ended(port->process) && fork() == 0) {
        close_all_but(port->process);
        linger(port);
        _exit(0);
    }
    free(port->before.items);
}
