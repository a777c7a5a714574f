/*
 * While CPython has a hook for evaluating frames, each call takes machine stack. So our hook stands
 * in front of the trampolines' own, and takes both away for the calls past a certain depth.
 */
#include "agents/collector/python_guard.h"

#include <dlfcn.h>
#include <stdatomic.h>
#include <stddef.h>
#include <string.h>
#include <unistd.h>

#include "agents/collector/python_map.h"
#include "agents/collector/reuse_notes.h"
#include "agents/python/unhooking.h"
#include "agents/stack_room.h"
#include "jitdump/layout.h"

struct method {
    const char *name;
    void *(*call)(void *self, void *arguments, void *keywords);
    int flags;
    const char *doc;
};

#define TAKES_ARGUMENTS_AND_KEYWORDS 3

static struct {
    const unsigned long *version;
    evaluator *evaluate;
    evaluator *(*get_evaluator)(void *interpreter);
    void (*set_evaluator)(void *interpreter, evaluator *evaluate);
    void *(*main_interpreter)(void);
    PyThreadState *(*first_thread)(void *interpreter);
    PyThreadState *(*next_thread)(PyThreadState *thread);
    int (*is_initialized)(void);
    int (*add_pending_call)(int (*call)(void *), void *argument);
    void *(*get_from_sys)(const char *name);
    int (*set_in_sys)(const char *name, void *value);
    void *(*get_item)(void *dict, const char *key);
    void *(*get_attribute)(void *object, const char *name);
    void *(*new_function)(struct method *method, void *self, void *module);
    void *(*build)(const char *format, ...);
    void *(*call)(void *function, void *arguments, void *keywords);
    void (*release)(void *object);
    void (*clear_error)(void);
} python;

static const struct {
    const char *name;
    void *place;
} symbols[] = {
    {"Py_Version", &python.version},
    {"_PyEval_EvalFrameDefault", &python.evaluate},
    {"_PyInterpreterState_GetEvalFrameFunc", &python.get_evaluator},
    {"_PyInterpreterState_SetEvalFrameFunc", &python.set_evaluator},
    {"PyInterpreterState_Main", &python.main_interpreter},
    {"PyInterpreterState_ThreadHead", &python.first_thread},
    {"PyThreadState_Next", &python.next_thread},
    {"Py_IsInitialized", &python.is_initialized},
    {"Py_AddPendingCall", &python.add_pending_call},
    {"PySys_GetObject", &python.get_from_sys},
    {"PySys_SetObject", &python.set_in_sys},
    {"PyDict_GetItemString", &python.get_item},
    {"PyObject_GetAttrString", &python.get_attribute},
    {"PyCFunction_NewEx", &python.new_function},
    {"Py_BuildValue", &python.build},
    {"PyObject_Call", &python.call},
    {"Py_DecRef", &python.release},
    {"PyErr_Clear", &python.clear_error},
};

static atomic_bool is_expected;
static evaluator *trampolines; /* CPython's own hook */
static size_t most_stack;
static bool has_initialized;
static atomic_bool has_given_up;

static evaluator guarded_evaluate;

static void replace_evaluator(evaluator *old, evaluator *new)
{
    if (python.get_evaluator(python.main_interpreter()) == old)
        python.set_evaluator(python.main_interpreter(), new);
}

static void set_hook(bool is_on)
{
    is_on = is_on && !has_given_up;
    replace_evaluator(is_on ? python.evaluate : guarded_evaluate,
                      is_on ? guarded_evaluate : python.evaluate);
}

static bool is_only_thread(PyThreadState *thread)
{
    return python.first_thread(python.main_interpreter()) == thread && !python.next_thread(thread);
}

static bool log_mark(const char *name)
{
    return unhooking_log_mark(python_map_writer(), name);
}

static void give_up(void)
{
    has_given_up = true;
    reuse_notes_end_names();
}

static struct python_hook hook = {NULL, set_hook, is_only_thread, log_mark, give_up};

/* With a second thread the marks are needed, and by a pause there may be no descriptor left. */
static void meet_thread(PyThreadState *thread)
{
    static _Atomic pid_t process_with_dump;
    int saved_errno = errno;
    if (!is_only_thread(thread) && process_with_dump != getpid() &&
        log_mark(JITDUMP_PYTHON_HOOK_SHARED))
        process_with_dump = getpid();
    errno = saved_errno;
}

/* As Python ends it frees the trampolines, and would take only its own hook away. */
static PyObject *guarded_evaluate(PyThreadState *thread, PyFrame *frame, int is_throwing)
{
    bool is_initialized = python.is_initialized();
    if (is_initialized && !has_initialized)
        has_initialized = true;
    if (is_initialized != has_initialized) {
        set_hook(false);
        return jitdump_unnamed_python_call(thread, frame, is_throwing, python.evaluate);
    }
    static THREAD_LOCAL bool is_met;
    if (!is_met) {
        is_met = true;
        meet_thread(thread);
    }
    if (stack_is_short(most_stack))
        return unhooking_call(&hook, thread, frame, is_throwing);
    unhooking_catch_up(&hook);
    return trampolines(thread, frame, is_throwing);
}

/* If that puts the hook back, the next pause is logged or ends the names anew. */
static void put_guard_in_front(void)
{
    has_given_up = false;
    replace_evaluator(trampolines, guarded_evaluate);
}

/* Python refuses to manage its trampolines, and a child loses them, unless its hook is in place. */
static void take_guard_away(void)
{
    replace_evaluator(guarded_evaluate, trampolines);
    if (unhooking_is_going_on())
        replace_evaluator(python.evaluate, trampolines);
}

static void *step_aside(void *self, void *arguments, void *keywords)
{
    (void)self, (void)arguments, (void)keywords;
    take_guard_away();
    return python.build("");
}

static void *step_in(void *self, void *arguments, void *keywords)
{
    (void)self, (void)arguments, (void)keywords;
    put_guard_in_front();
    return python.build("");
}

static void *call_unguarded(void *original, void *arguments, void *keywords)
{
    take_guard_away();
    void *result = python.call(original, arguments, keywords);
    put_guard_in_front();
    return result;
}

static bool wrap_in_sys(struct method *method)
{
    void *original = python.get_from_sys(method->name);
    void *wrapper = original ? python.new_function(method, original, NULL) : NULL;
    bool is_set = wrapper && python.set_in_sys(method->name, wrapper) == 0;
    python.release(wrapper);
    return is_set;
}

static bool watch_forks(void)
{
    static struct method before = {"before_fork", step_aside, TAKES_ARGUMENTS_AND_KEYWORDS, NULL};
    static struct method after = {"after_fork", step_in, TAKES_ARGUMENTS_AND_KEYWORDS, NULL};
    void *modules = python.get_from_sys("modules");
    void *posix = modules ? python.get_item(modules, "posix") : NULL;
    void *add = posix ? python.get_attribute(posix, "register_at_fork") : NULL;
    void *arguments = add ? python.build("()") : NULL;
    void *keywords =
        arguments ? python.build("{sNsNsN}", "before", python.new_function(&before, NULL, NULL),
                                 "after_in_parent", python.new_function(&after, NULL, NULL),
                                 "after_in_child", python.new_function(&after, NULL, NULL))
                  : NULL;
    void *result = keywords ? python.call(add, arguments, keywords) : NULL;
    void *const owned[] = {result, keywords, arguments, add};
    for (size_t i = 0; i < sizeof owned / sizeof *owned; i++)
        python.release(owned[i]);
    return result != NULL;
}

/* Runs between two steps of Python's own start-up code. */
static int install(void *unused)
{
    (void)unused;
    static struct method managers[] = {
        {"activate_stack_trampoline", call_unguarded, TAKES_ARGUMENTS_AND_KEYWORDS, NULL},
        {"deactivate_stack_trampoline", call_unguarded, TAKES_ARGUMENTS_AND_KEYWORDS, NULL},
        {"is_stack_trampoline_active", call_unguarded, TAKES_ARGUMENTS_AND_KEYWORDS, NULL},
    };
    evaluator *current = python.get_evaluator(python.main_interpreter());
    if (current == python.evaluate || current == guarded_evaluate)
        return 0;
    trampolines = current;
    hook.without = python.evaluate;
    has_initialized = false; /* an application may start Python several times */
    bool is_ready = watch_forks();
    for (size_t i = 0; is_ready && i < sizeof managers / sizeof *managers; i++)
        is_ready = wrap_in_sys(&managers[i]);
    if (is_ready)
        put_guard_in_front();
    else
        python.clear_error();
    return 0;
}

/* An application may have loaded Python for itself alone. */
static bool find_python(const void *opener)
{
    Dl_info file, found;
    if (!dladdr(opener, &file))
        return false;
    void *library = dlopen(file.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
    void *version = dlsym(library ? library : RTLD_DEFAULT, symbols[0].name);
    bool is_whole = version && dladdr(version, &found) && found.dli_fbase == file.dli_fbase;
    for (size_t i = 0; is_whole && i < sizeof symbols / sizeof *symbols; i++) {
        void *address = dlsym(library ? library : RTLD_DEFAULT, symbols[i].name);
        is_whole = address != NULL;
        memcpy(symbols[i].place, &address, sizeof address);
    }
    if (library)
        dlclose(library);
    dlerror();
    return is_whole;
}

/*
 * Before 3.14, Python also counts the calls that take machine stack, of about 500 bytes each. It
 * allows 5,000, but in the first releases of 3.12 only 400.
 */
static size_t stack_for_hooked_calls(unsigned long version)
{
    return version >= 0x030e0000 ? SIZE_MAX : version >= 0x030c0300 ? 640u << 10 : 64u << 10;
}

void python_guard_expect(void)
{
    is_expected = true;
}

bool python_guard_start(const void *opener)
{
    int saved_errno = errno;
    bool is_python = is_expected && find_python(opener);
    /* Later on, it is the program itself that asks for trampolines. */
    if (is_python && python.main_interpreter() && !python.is_initialized()) {
        most_stack = stack_for_hooked_calls(*python.version);
        python.add_pending_call(install, NULL);
    }
    errno = saved_errno;
    return is_python;
}
