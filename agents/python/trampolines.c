#include "agents/python/trampolines.h"

#include <errno.h>
#include <jitwriter.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define SLOT_BITS 17u
#define SLOT_COUNT (1u << SLOT_BITS)
#define MOST_PROBES 64u
#define NO_SLOT SLOT_COUNT
#define NEVER_USED ((uintptr_t)0)
#define FREED ((uintptr_t)1)

#if defined(__aarch64__)
/* stp x29, x30, [sp, -16]!; mov x29, sp; blr x3; ldp x29, x30, [sp], 16; ret */
static const uint32_t instructions[] = {0xa9bf7bfd, 0x910003fd, 0xd63f0060, 0xa8c17bfd, 0xd65f03c0};
#define HAS_TRAMPOLINES true
#define STRIDE 32u
#else
/* push rbp; mov rbp, rsp; call rcx; pop rbp; ret */
static const uint8_t instructions[] = {0x55, 0x48, 0x89, 0xe5, 0xff, 0xd1, 0x5d, 0xc3};
#ifdef __x86_64__
#define HAS_TRAMPOLINES true
#else
#define HAS_TRAMPOLINES false
#endif
#define STRIDE 8u
#endif

#define ARENA_SIZE ((size_t)SLOT_COUNT * STRIDE)

/* A hash table, whose slot n has trampoline n. It is read without the lock. */
static _Atomic uintptr_t owners[SLOT_COUNT];
static char *names[SLOT_COUNT];
static uint8_t *arena;

/* Python is never called under it, since that could wait for a thread that waits for the lock. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static jitwriter *writer;

static uint32_t first_slot(const PyObject *code)
{
    return (uint32_t)((uintptr_t)code * UINT64_C(0x9e3779b97f4a7c15) >> (64 - SLOT_BITS));
}

/* Unless `vacant` is NULL, it gets a slot that the code could have. */
static uint32_t find_slot(const PyObject *code, uint32_t *vacant)
{
    uint32_t slot = first_slot(code);
    for (uint32_t i = 0; i < MOST_PROBES; i++, slot = (slot + 1) % SLOT_COUNT) {
        uintptr_t owner = atomic_load_explicit(&owners[slot], memory_order_acquire);
        if (owner == (uintptr_t)code)
            return slot;
        if (vacant && *vacant == NO_SLOT && owner <= FREED)
            *vacant = slot;
        if (owner == NEVER_USED)
            break;
    }
    return NO_SLOT;
}

static void log_slot(uint32_t slot)
{
    static const struct jitwriter_unwind_step steps[] = {
        {.kind = JITWRITER_STEP_STANDARD_PROLOGUE},
        {.offset = sizeof instructions - sizeof *instructions, .kind = JITWRITER_STEP_FRAME_GONE},
    };
    struct jitwriter_function function = {.struct_size = sizeof function,
                                          .name = names[slot],
                                          .code = arena + (size_t)slot * STRIDE,
                                          .size = sizeof instructions,
                                          .unwind_steps = steps,
                                          .unwind_step_count = sizeof steps / sizeof *steps};
    jitwriter_add_function(writer, &function, NULL);
}

static PyObject *attribute_as_bytes(PyObject *code, const char *name)
{
    PyObject *text = PyObject_GetAttrString(code, name);
    PyObject *bytes = text ? PyUnicode_EncodeFSDefault(text) : NULL;
    Py_DecRef(text);
    return bytes;
}

/* As CPython's own trampolines are named. NULL on failure. */
static char *name_of(PyObject *code)
{
    PyObject *thrown = PyErr_GetRaisedException();
    PyObject *function = attribute_as_bytes(code, "co_qualname");
    PyObject *file = function ? attribute_as_bytes(code, "co_filename") : NULL;
    char *name;
    if (!file ||
        asprintf(&name, "py::%s:%s", PyBytes_AsString(function), PyBytes_AsString(file)) < 0)
        name = NULL;
    Py_DecRef(function);
    Py_DecRef(file);
    PyErr_SetRaisedException(thrown);
    return name;
}

static uint32_t add_slot(PyObject *code)
{
    int saved_errno = errno;
    char *name = name_of(code);
    pthread_mutex_lock(&lock);
    uint32_t vacant = NO_SLOT, slot = find_slot(code, &vacant);
    if (name && slot == NO_SLOT && vacant != NO_SLOT) {
        names[slot = vacant] = name;
        name = NULL;
        log_slot(slot);
        atomic_store_explicit(&owners[slot], (uintptr_t)code, memory_order_release);
    }
    pthread_mutex_unlock(&lock);
    free(name);
    errno = saved_errno;
    return slot;
}

trampoline *trampoline_of(PyObject *code)
{
    uint32_t vacant = NO_SLOT, slot = find_slot(code, &vacant);
    if (slot == NO_SLOT && vacant != NO_SLOT)
        slot = add_slot(code);
    return slot == NO_SLOT ? jitdump_unnamed_python_call
                           : (trampoline *)(uintptr_t)(arena + (size_t)slot * STRIDE);
}

static int on_code_event(int event, PyObject *code)
{
    uint32_t slot = event == PY_CODE_EVENT_DESTROY ? find_slot(code, NULL) : NO_SLOT;
    if (slot == NO_SLOT)
        return 0;
    pthread_mutex_lock(&lock);
    free(names[slot]);
    names[slot] = NULL;
    atomic_store(&owners[slot], FREED);
    pthread_mutex_unlock(&lock);
    return 0;
}

static const char *make_arena(void)
{
    const size_t size = ARENA_SIZE;
    if (!HAS_TRAMPOLINES)
        return "the agent has trampolines only for x86-64 and aarch64";
    uint8_t *code = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (code == MAP_FAILED)
        return strerror(errno);
    for (size_t offset = 0; offset < size; offset += STRIDE)
        memcpy(code + offset, instructions, sizeof instructions);
    __builtin___clear_cache((char *)code, (char *)code + size);
    const char *failure = mprotect(code, size, PROT_READ | PROT_EXEC) != 0
                              ? "it may not make executable memory"
                          : PyCode_AddWatcher(on_code_event) < 0 ? "it has no code watcher to spare"
                                                                 : NULL;
    if (failure)
        munmap(code, size);
    else
        arena = code;
    return failure;
}

const char *trampolines_start_logging(const char *folder)
{
    const char *failure = arena ? NULL : make_arena();
    if (failure)
        return failure;
    struct jitwriter_options options = {
        .struct_size = sizeof options, .directory = folder, .mode = JITWRITER_MODE_APPEND};
    pthread_mutex_lock(&lock);
    jitwriter_close(writer);
    if (jitwriter_open(&writer, &options) != 0)
        failure = jitwriter_error();
    for (uint32_t slot = 0; slot < SLOT_COUNT; slot++)
        if (names[slot])
            log_slot(slot);
    pthread_mutex_unlock(&lock);
    return failure;
}

bool trampolines_log_mark(const char *name)
{
    pthread_mutex_lock(&lock);
    bool is_logged = unhooking_log_mark(writer, name);
    pthread_mutex_unlock(&lock);
    return is_logged;
}

/* What a paused writer drops becomes a gap. */
void trampolines_end_names(void)
{
    pthread_mutex_lock(&lock);
    jitwriter_pause(writer);
    jitwriter_add(writer, "", arena, ARENA_SIZE);
    pthread_mutex_unlock(&lock);
}

void trampolines_stop_logging(void)
{
    pthread_mutex_lock(&lock);
    jitwriter_close(writer);
    writer = NULL;
    pthread_mutex_unlock(&lock);
}
