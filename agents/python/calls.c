#include "agents/python/calls.h"

#include <stddef.h>
#include <string.h>

#include "agents/python/trampolines.h"

#define SEARCHED_WORDS 128u
#define MOST_EARLY_CALLERS 256u

/* How a frame starts. */
struct PyFrame {
    uintptr_t code;
    PyFrame *caller;
};

/* The trampolines that a call has yet to pass, from the last to the first. */
struct route {
    PyThreadState *thread;
    size_t count;
    trampoline *stops[MOST_EARLY_CALLERS + 1];
};

static size_t current_frame_offset; /* in a thread's state; 0 if unknown */

static THREAD_LOCAL struct {
    size_t count;       /* of its unfinished calls that came through here */
    PyFrame *innermost; /* of those; a library that switches stacks can make it another stack's */
} own_calls;

/* Each release has its table's rows in other places, so they are known by their values. */
void calls_learn_layout(void)
{
    static const uint64_t thread_links[] = {0, 8, 16}; /* the current frame's offset comes next */
    static const uint64_t frame_start[] = {offsetof(PyFrame, caller), offsetof(PyFrame, code)};
    const uint64_t *row = python_offsets, *end = row + SEARCHED_WORDS;
    while (row < end && memcmp(row, thread_links, sizeof thread_links) != 0)
        row++;
    const uint64_t *current_frame = row + sizeof thread_links / sizeof *row;
    while (row < end && memcmp(row, frame_start, sizeof frame_start) != 0)
        row++;
    if (row < end)
        current_frame_offset = (size_t)*current_frame;
}

static void add_stop(struct route *route, PyFrame *frame)
{
    PyObject *code = PyUnstable_InterpreterFrame_GetCode(frame);
    /* The interpreter has frames of its own among the program's. */
    trampoline *stop =
        code == &python_none || code == &python_init_shim ? NULL : trampoline_of(code);
    Py_DecRef(code);
    if (stop)
        route->stops[route->count++] = stop;
}

/* A trampoline passes its arguments on, whatever they are. */
static PyObject *go_on(PyThreadState *disguised_route, PyFrame *frame, int is_throwing)
{
    struct route *route = (struct route *)disguised_route;
    return route->count ? route->stops[--route->count](disguised_route, frame, is_throwing, go_on)
                        : python_evaluate(route->thread, frame, is_throwing);
}

__attribute__((noinline)) static PyObject *call_through_callers(PyThreadState *thread,
                                                                PyFrame *frame, int is_throwing,
                                                                PyFrame *caller,
                                                                const PyFrame *named)
{
    struct route route;
    route.thread = thread;
    route.count = 0;
    add_stop(&route, frame);
    for (; caller != named && route.count <= MOST_EARLY_CALLERS; caller = caller->caller)
        add_stop(&route, caller);
    return go_on((PyThreadState *)&route, frame, is_throwing);
}

static PyObject *call_directly(PyThreadState *thread, PyFrame *frame, int is_throwing)
{
    PyObject *code = PyUnstable_InterpreterFrame_GetCode(frame);
    trampoline *through = trampoline_of(code);
    Py_DecRef(code);
    return through ? through(thread, frame, is_throwing, python_evaluate)
                   : python_evaluate(thread, frame, is_throwing);
}

PyObject *call_through_trampolines(PyThreadState *thread, PyFrame *frame, int is_throwing)
{
    PyFrame *caller = NULL;
    if (current_frame_offset)
        memcpy(&caller, (char *)thread + current_frame_offset, sizeof(PyFrame *));
    PyFrame *named = own_calls.innermost ? caller : NULL;
    while (named && named != own_calls.innermost)
        named = named->caller;
    /* On a stack that is not the one we know, any caller may have its trampoline already. */
    bool has_early_callers = caller != named && (named || !own_calls.count);
    own_calls.count++;
    own_calls.innermost = frame;
    PyObject *result = has_early_callers
                           ? call_through_callers(thread, frame, is_throwing, caller, named)
                           : call_directly(thread, frame, is_throwing);
    own_calls.count--;
    own_calls.innermost = named;
    return result;
}
