/*
 * Puts each Python call on the machine's stack, for as long as `jitdump record -p` holds its lease.
 *
 * CPython's own trampolines cannot be switched off without running code in the process, which may
 * be blocked by then, and they go on logging in its children. These need no thread either, of which
 * os.fork() would warn: the calls themselves look at the lease.
 */
#include <stdatomic.h>
#include <stdint.h>
#include <string.h>
#include <time.h>

#include "agents/lease.h"
#include "agents/python/calls.h"
#include "agents/python/trampolines.h"
#include "agents/stack_room.h"

#define LOOK_EVERY_MS 50

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static char folder[PATH_MAX]; /* "" while it is off */
static pid_t recorded_pid;
static _Atomic int64_t next_look;

static evaluator evaluate_on_trampoline;

static int64_t milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC_COARSE, &now);
    return (int64_t)now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static void replace_evaluator(evaluator *old, evaluator *new)
{
    if (python_evaluator(PyInterpreterState_Get()) == old)
        python_set_evaluator(PyInterpreterState_Get(), new);
}

static void look_at_lease(void)
{
    int saved_errno = errno;
    pthread_mutex_lock(&lock);
    bool is_on = *folder && getpid() == recorded_pid && lease_is_held_in(folder);
    next_look = is_on ? milliseconds() + LOOK_EVERY_MS : 0;
    if (!is_on) {
        *folder = '\0';
        trampolines_stop_logging();
    }
    pthread_mutex_unlock(&lock);
    if (!is_on)
        replace_evaluator(evaluate_on_trampoline, python_evaluate);
    errno = saved_errno;
}

static void set_hook(bool is_on)
{
    replace_evaluator(is_on ? python_evaluate : evaluate_on_trampoline,
                      is_on ? evaluate_on_trampoline : python_evaluate);
}

static bool is_only_thread(PyThreadState *thread)
{
    return PyInterpreterState_ThreadHead(PyInterpreterState_Get()) == thread &&
           !PyThreadState_Next(thread);
}

static const struct python_hook hook = {python_evaluate, set_hook, is_only_thread,
                                        trampolines_log_mark, trampolines_end_names};

static PyObject *evaluate_on_trampoline(PyThreadState *thread, PyFrame *frame, int is_throwing)
{
    if (milliseconds() >= atomic_load_explicit(&next_look, memory_order_relaxed))
        look_at_lease();
    if (stack_is_short(SIZE_MAX))
        return unhooking_call(&hook, thread, frame, is_throwing);
    unhooking_catch_up(&hook);
    return call_through_trampolines(thread, frame, is_throwing);
}

static void look_at_once(void)
{
    next_look = 0;
}

/* Returns NULL, or why not. */
static const char *begin_or_join(const char *wanted)
{
    if (strcmp(folder, wanted) == 0)
        return NULL;
    if (strlen(wanted) >= sizeof folder || !lease_is_held_in(wanted))
        return "the recording is over";
    if (*folder && getpid() == recorded_pid && lease_is_held_in(folder))
        return "it is being recorded already";
    if (!recorded_pid) {
        pthread_atfork(NULL, NULL, look_at_once);
        calls_learn_layout();
    }
    recorded_pid = getpid();
    const char *failure = trampolines_start_logging(wanted);
    snprintf(folder, sizeof folder, "%s", failure ? "" : wanted);
    unhooking_begin_dump(&hook, calls_are_unfinished());
    return failure;
}

static const char *switch_on(const char *wanted)
{
    PyInterpreterState *interpreter = PyInterpreterState_Get();
    evaluator *current = python_evaluator(interpreter);
    if (current != python_evaluate && current != evaluate_on_trampoline)
        return "something else has its hook for calls, such as a debugger or a compiler";
    pthread_mutex_lock(&lock);
    const char *failure = begin_or_join(wanted);
    pthread_mutex_unlock(&lock);
    if (!failure)
        python_set_evaluator(interpreter, evaluate_on_trampoline);
    return failure;
}

/*
 * The importer calls this, but it makes no module, which would stay in the process and tie us to
 * one build. It takes the caller's global `folder`, and raises LookupError with "" or why it
 * failed.
 */
PyObject *PyInit_jitdump(void)
{
    PyObject *globals = PyEval_GetGlobals();
    PyObject *bytes = globals ? PyDict_GetItemString(globals, "folder") : NULL;
    const char *wanted = bytes ? PyBytes_AsString(bytes) : NULL;
    const char *failure = wanted && *wanted ? switch_on(wanted) : "it was given no folder";
    PyErr_SetString(PyExc_LookupError, failure ? failure : "");
    return NULL;
}
