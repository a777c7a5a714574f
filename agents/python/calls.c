#include "agents/python/calls.h"

#include <stdatomic.h>
#include <stddef.h>
#include <string.h>

#include "agents/python/trampolines.h"

#define SEARCHED_WORDS 128u
#define MOST_CALLERS 512u
/* A sample copies 64 KiB of the stack, and the innermost call needs some of that. */
#define LARGEST_SPAN (48u << 10)
#define SPAN_STEP 1024u
#define SPAN_STEPS 16u
#define RESTARTS_PER_STEP 4096u

/* How a frame starts. */
struct PyFrame {
    uintptr_t code;
    PyFrame *caller;
};

/* The trampolines that a call has yet to pass, from the last to the first. */
struct route {
    PyThreadState *thread;
    size_t count;
    trampoline *stops[MOST_CALLERS + 2];
};

static size_t current_frame_offset; /* in a thread's state; 0 if unknown */
static atomic_uint threads_with_calls;

static THREAD_LOCAL struct {
    size_t count;       /* of its unfinished calls that came through here */
    PyFrame *innermost; /* of those; a library that switches stacks can make it another stack's */
    uintptr_t base;     /* from here down, the machine's stack has all their trampolines */
    unsigned restarts;
} own_calls;

/* Calls `next` under a frame at which unwinders stop. Profiles show its name. */
#ifdef __x86_64__
#define CAN_RESTART true
__attribute__((visibility("hidden"))) trampoline deep_python_stack;
__asm__(".pushsection .text\n"
        ".type deep_python_stack, @function\n"
        ".globl deep_python_stack\n"
        ".hidden deep_python_stack\n"
        "deep_python_stack:\n"
        ".cfi_startproc\n"
        ".cfi_undefined rip\n"
        "push %rbp\n"
        "xor %ebp, %ebp\n"
        "call *%rcx\n"
        "pop %rbp\n"
        "ret\n"
        ".cfi_endproc\n"
        ".size deep_python_stack, . - deep_python_stack\n"
        ".popsection");
#else
#define CAN_RESTART false
static trampoline *const deep_python_stack = NULL;
#endif

/* Each release has its table's rows in other places, so they are known by their values. */
void calls_learn_layout(void)
{
    static const uint64_t thread_links[] = {0, 8, 16}; /* the current frame's offset comes next */
    static const uint64_t frame_start[] = {offsetof(PyFrame, caller), offsetof(PyFrame, code)};
    const uint64_t *row = python_offsets, *end = row + SEARCHED_WORDS;
    while (row < end && memcmp(row, thread_links, sizeof thread_links) != 0)
        row++;
    const uint64_t *found = row + sizeof thread_links / sizeof *row;
    while (row < end && memcmp(row, frame_start, sizeof frame_start) != 0)
        row++;
    if (row < end)
        current_frame_offset = (size_t)*found;
}

static PyFrame *current_frame(const PyThreadState *thread)
{
    return current_frame_offset ? *(PyFrame *const *)((const char *)thread + current_frame_offset)
                                : NULL;
}

static void add_stop(struct route *route, PyFrame *frame)
{
    PyObject *code = PyUnstable_InterpreterFrame_GetCode(frame);
    /* The interpreter has frames of its own among the program's. */
    if (code != &python_none && code != &python_init_shim)
        route->stops[route->count++] = trampoline_of(code);
    Py_DecRef(code);
}

/* A trampoline passes its arguments on, whatever they are. */
static PyObject *go_on(PyThreadState *disguised_route, PyFrame *frame, int is_throwing)
{
    struct route *route = (struct route *)disguised_route;
    return route->count ? route->stops[--route->count](disguised_route, frame, is_throwing, go_on)
                        : python_evaluate(route->thread, frame, is_throwing);
}

/* It goes through the callers inside `named`, or else starts the stack anew with all of them. */
__attribute__((noinline)) static PyObject *call_through_callers(PyThreadState *thread,
                                                                PyFrame *frame, int is_throwing,
                                                                const PyFrame *named, bool restarts)
{
    struct route route;
    route.thread = thread;
    route.count = 0;
    add_stop(&route, frame);
    for (PyFrame *caller = current_frame(thread);
         caller != (restarts ? NULL : named) && route.count <= MOST_CALLERS;
         caller = caller->caller)
        add_stop(&route, caller);
    if (restarts)
        route.stops[route.count++] = deep_python_stack;
    return go_on((PyThreadState *)&route, frame, is_throwing);
}

/* A restart is slow, so the depth at which it comes moves away from where calls are frequent. */
static bool outer_calls_are_out_of_reach(uintptr_t here)
{
    unsigned steps = own_calls.restarts / RESTARTS_PER_STEP % SPAN_STEPS;
    return CAN_RESTART && current_frame_offset && own_calls.count < MOST_CALLERS &&
           own_calls.base > here + (LARGEST_SPAN - steps * SPAN_STEP);
}

static PyObject *call_directly(PyThreadState *thread, PyFrame *frame, int is_throwing)
{
    PyObject *code = PyUnstable_InterpreterFrame_GetCode(frame);
    trampoline *through = trampoline_of(code);
    Py_DecRef(code);
    return through(thread, frame, is_throwing, python_evaluate);
}

PyObject *call_through_trampolines(PyThreadState *thread, PyFrame *frame, int is_throwing)
{
    PyFrame *caller = current_frame(thread);
    PyFrame *named = own_calls.innermost ? caller : NULL;
    while (named && named != own_calls.innermost)
        named = named->caller;
    /* On a stack that is not the one we know, any caller may have its trampoline already. */
    bool has_early_callers = caller != named && (named || !own_calls.count);
    uintptr_t here = (uintptr_t)__builtin_frame_address(0), base = own_calls.base;
    bool restarts = outer_calls_are_out_of_reach(here);
    own_calls.restarts += restarts;
    if (restarts || !own_calls.count)
        own_calls.base = here;
    if (!own_calls.count++)
        threads_with_calls++;
    own_calls.innermost = frame;
    PyObject *result = has_early_callers || restarts
                           ? call_through_callers(thread, frame, is_throwing, named, restarts)
                           : call_directly(thread, frame, is_throwing);
    if (!--own_calls.count)
        threads_with_calls--;
    own_calls.innermost = named;
    own_calls.base = base;
    return result;
}

bool calls_are_unfinished(void)
{
    return threads_with_calls;
}
