#include "agents/python/unhooking.h"

#include <errno.h>
#include <stdatomic.h>
#include <unistd.h>

#include "agents/monotonic.h"
#include "jitdump/layout.h"

/* Calls at the very limit come by the million, so a shorter pause is not logged. */
#define SHORTEST_PAUSE_NS 2000000

static atomic_uint unfinished_calls;
static _Atomic pid_t logged_thread; /* that the dump says has the hook off, or 0 */
static _Atomic uint64_t last_return;
static atomic_bool returned_alone;

/* It is removed at once, or the dump of a forked child would repeat it. */
bool unhooking_log_mark(jitwriter *writer, const char *name)
{
    static const uint8_t traps[JITDUMP_STAND_IN_SIZE] = {0xcc, 0xcc};
    uintptr_t address = (uintptr_t)JITDUMP_STAND_IN_BASE + (uintptr_t)jitdump_unnamed_python_call;
    struct jitwriter_function mark = {.struct_size = sizeof mark,
                                      .name = name,
                                      .code = (const void *)address,
                                      .size = sizeof traps,
                                      .read_from = traps};
    uint64_t id;
    if (!writer || jitwriter_add_function(writer, &mark, &id) != 0)
        return false;
    jitwriter_remove(writer, id);
    return true;
}

/* Without a mark that `is_needed`, unnamed calls would count as their callers. */
static bool log_mark(const struct python_hook *hook, const char *name, bool is_needed)
{
    int saved_errno = errno;
    bool is_logged = hook->log_mark(name);
    if (!is_logged && is_needed)
        hook->give_up();
    errno = saved_errno;
    return is_logged;
}

PyObject *jitdump_unnamed_python_call(PyThreadState *thread, PyFrame *frame, int is_throwing,
                                      evaluator *next)
{
    PyObject *volatile result = next(thread, frame, is_throwing); /* no tail call */
    return result;
}

PyObject *unhooking_call(const struct python_hook *hook, PyThreadState *thread, PyFrame *frame,
                         int is_throwing)
{
    unfinished_calls++;
    pid_t own = gettid();
    if (logged_thread != own &&
        log_mark(hook, JITDUMP_PYTHON_HOOK_OFF, !hook->is_only_thread(thread)))
        logged_thread = own;
    hook->set(false);
    PyObject *result = jitdump_unnamed_python_call(thread, frame, is_throwing, hook->without);
    hook->set(true);
    last_return = nanoseconds_now();
    returned_alone = hook->is_only_thread(thread);
    unfinished_calls--;
    return result;
}

bool unhooking_is_going_on(void)
{
    return unfinished_calls;
}

void unhooking_catch_up(const struct python_hook *hook)
{
    if (logged_thread && !unfinished_calls &&
        nanoseconds_now() >= last_return + SHORTEST_PAUSE_NS &&
        log_mark(hook, returned_alone ? JITDUMP_PYTHON_HOOK_ON_ALONE : JITDUMP_PYTHON_HOOK_ON,
                 false))
        logged_thread = 0;
}

void unhooking_begin_dump(const struct python_hook *hook, bool has_old_calls)
{
    logged_thread = 0;
    if (has_old_calls)
        log_mark(hook, JITDUMP_PYTHON_HOOK_ON, true);
}
