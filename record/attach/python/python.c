/* The way into CPython: remote execution loads the agent, which logs until the lease ends. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/buffer.h"
#include "base/embed.h"
#include "record/attach/python/remote.h"
#include "record/attach/reach.h"
#include "record/attach/way_in.h"

#define AGENT "libjitdump-python.so"
#define AGENT_KEY "_jitdump " JITDUMP_VERSION
#define REPLIES                                                                                    \
    "replies" /* from each thread that ran the script: why it failed, if so, and a NUL */
#define REPLY_MS 1000u

EMBED(python_start_script, "record/attach/python/start.py");

struct replies {
    int count;
    char text[4096]; /* so the first is a string */
};

static struct replies read_replies(const struct visit *visit)
{
    struct replies replies = {0};
    int fd = openat(visit->foothold.fd, REPLIES, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    ssize_t size = fd < 0 ? 0 : read(fd, replies.text, sizeof replies.text - 1);
    for (ssize_t i = 0; i < size; i++)
        replies.count += !replies.text[i];
    if (fd >= 0)
        close(fd);
    return replies;
}

static struct replies await_replies(const struct visit *visit, int count)
{
    struct deadline deadline = deadline_in(REPLY_MS);
    struct error ignored;
    struct replies replies;
    do
        replies = read_replies(visit);
    while (replies.count < count && reach_pause(visit->process, deadline, &ignored));
    return replies;
}

static void append_bytes_literal(struct buffer *script, const char *text)
{
    buffer_bytes(script, ", b'", 4);
    for (; *text; text++) {
        char escape[sizeof "\\xff"];
        buffer_bytes(script, escape, (size_t)sprintf(escape, "\\x%02x", (unsigned char)*text));
    }
    buffer_u8(script, '\'');
}

/* Returns the script's path, or NULL. Free it. */
static char *place_files(struct visit *visit, struct error *error)
{
    static const char call[] = "switch_on('" AGENT_KEY "'";
    struct foothold *foothold = &visit->foothold;
    const struct running *process = visit->process;
    char *agent = foothold_create(foothold, process, error)
                      ? foothold_add_helper(foothold, process, AGENT, error)
                      : NULL;
    char *replies = agent ? foothold_add(foothold, process, REPLIES, "", 0, error) : NULL;
    char *path = NULL;
    if (replies) {
        struct buffer script = {0};
        buffer_bytes(&script, python_start_script, strlen(python_start_script));
        buffer_bytes(&script, call, strlen(call));
        append_bytes_literal(&script, agent);
        append_bytes_literal(&script, foothold->path);
        buffer_u8(&script, ')');
        path = foothold_add(foothold, process, "start.py", script.items, script.count, error);
        free(script.items);
    }
    free(replies);
    free(agent);
    return path;
}

/* The script must stay until each thread that has taken it up has read it. */
static bool withdraw(struct visit *visit, struct error *error)
{
    struct python_remote *remote = visit->state;
    if (remote->memory < 0)
        return true;
    int taken = python_remote_withdraw(remote, visit->process, error);
    if (taken < 0)
        return false;
    await_replies(visit, taken);
    python_remote_close(remote);
    return true;
}

static bool switch_off(struct visit *visit, struct error *error)
{
    bool was_waiting = ((struct python_remote *)visit->state)->memory >= 0;
    if (!withdraw(visit, error))
        return false;
    struct replies replies = read_replies(visit);
    if (was_waiting && *replies.text)
        request_tell(visit->request, NEWS_WARNING, "%s logged nothing: %s", visit->process->label,
                     replies.text);
    return true;
}

static enum entry switch_on(struct visit *visit, struct error *error)
{
    const struct running *process = visit->process;
    struct python_remote *remote = visit->state = memory_zeroed(1, sizeof *remote);
    char *script = python_remote_open(remote, process, error) ? place_files(visit, error) : NULL;
    bool has_asked = script && running_check(process, error) &&
                     python_remote_ask(remote, process, script, error);
    free(script);
    struct replies replies = has_asked ? await_replies(visit, 1) : (struct replies){0};
    if (!running_check(process, error) && !has_asked)
        return ENTRY_FAILED;
    if (!has_asked)
        return ENTRY_REFUSED;
    if (!replies.count) {
        request_tell(visit->request, NEWS_NOTE,
                     "%s is running no Python code now, and will begin to log once it does",
                     process->label);
        return ENTRY_MADE;
    }
    withdraw(visit, error);
    if (*replies.text)
        return refuse_entry(process, error, "%s", replies.text);
    return ENTRY_MADE;
}

const struct way_in python_way_in = {.switch_on = switch_on, .switch_off = switch_off};
