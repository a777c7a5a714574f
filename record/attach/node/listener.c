#include "record/attach/node/listener.h"

#include <fcntl.h>
#include <unistd.h>

#include "analysis/runtimes.h"
#include "base/text.h"
#include "record/attach/static_data.h"

#define UV_ASYNC 1
#define UV_SIGNAL 16
#define LARGEST_LOOP 1024u
#define LOOP_HANDLES 16u /* the offset of the list's head */
#define MOST_HANDLES (1u << 21)
#define MOST_TRIES 20

/* The start of a uv_signal_t, on a 64-bit CPU. Every handle starts as it does, up to `callback`. */
struct handle {
    uint64_t data, loop;
    int32_t type, padding;
    uint64_t on_close, next, previous, reserved[6], callback;
    int32_t signal;
};

/* The list may change under us, which shows as a broken link. */
static enum own_listener walk_handles(int memory, uint64_t loop, int signal)
{
    uint64_t head = loop + LOOP_HANDLES, previous = head, link;
    if (pread(memory, &link, sizeof link, (off_t)head) != sizeof link)
        return LISTENER_UNKNOWN;
    for (size_t count = 0; link != head; count++) {
        struct handle handle = {0};
        if (count == MOST_HANDLES ||
            pread(memory, &handle, sizeof handle, (off_t)(link - offsetof(struct handle, next))) <
                (ssize_t)offsetof(struct handle, callback) ||
            handle.loop != loop || handle.previous != previous)
            return LISTENER_UNKNOWN;
        if (handle.type == UV_SIGNAL && handle.signal == signal)
            return LISTENER_PRESENT;
        previous = link;
        link = handle.next;
    }
    return LISTENER_ABSENT;
}

static enum own_listener search_loop(int memory, uint64_t loop, int signal)
{
    enum own_listener found = LISTENER_UNKNOWN;
    for (int tries = 0; found == LISTENER_UNKNOWN && tries < MOST_TRIES; tries++)
        found = walk_handles(memory, loop, signal);
    return found;
}

static bool starts_list(int memory, uint64_t loop)
{
    uint64_t link = 0, owner = 0;
    const size_t before_link = offsetof(struct handle, next) - offsetof(struct handle, loop);
    return pread(memory, &link, sizeof link, (off_t)(loop + LOOP_HANDLES)) > 0 &&
           pread(memory, &owner, sizeof owner, (off_t)(link - before_link)) > 0 && owner == loop;
}

struct search {
    int memory;
    int signal;
    size_t verdicts[LISTENER_UNKNOWN + 1]; /* how many loops gave each */
};

/* A loop has no symbol, but it holds an asynchronous handle that points back to it. */
static void find_loops(const struct static_data *data, void *context)
{
    struct search *search = context;
    for (size_t i = 0; i + 1 < data->count; i++) {
        uint64_t loop = data->words[i], distance = data->address + i * sizeof loop - loop;
        int32_t type;
        memcpy(&type, &data->words[i + 1], sizeof type);
        if (distance > LOOP_HANDLES && distance < LARGEST_LOOP && type == UV_ASYNC &&
            starts_list(search->memory, loop))
            search->verdicts[search_loop(search->memory, loop, search->signal)]++;
    }
}

static bool may_hold_libuv(const char *name)
{
    const struct runtime *runtime = runtime_of_file_name(name);
    return text_starts_with(name, "libuv.") || (runtime && runtime->way_in == WAY_IN_NODE);
}

enum own_listener node_own_listener(const struct running *process, int signal)
{
    struct search search = {openat(process->proc, "mem", O_RDONLY | O_CLOEXEC), signal, {0}};
    if (search.memory < 0)
        return LISTENER_UNKNOWN;
    static_data_search(process, search.memory, may_hold_libuv, find_loops, &search);
    close(search.memory);
    if (search.verdicts[LISTENER_PRESENT])
        return LISTENER_PRESENT;
    return search.verdicts[LISTENER_ABSENT] && !search.verdicts[LISTENER_UNKNOWN]
               ? LISTENER_ABSENT
               : LISTENER_UNKNOWN;
}
