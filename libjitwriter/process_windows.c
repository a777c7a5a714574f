/* Locks, threads, the clock and the environment, on Windows. */
#include <stdlib.h>
#include <windows.h>

#include "libjitwriter/system.h"

void jitw_lock(struct jitw_lock *lock)
{
    AcquireSRWLockExclusive((SRWLOCK *)&lock->state);
}

void jitw_unlock(struct jitw_lock *lock)
{
    ReleaseSRWLockExclusive((SRWLOCK *)&lock->state);
}

/* There is no fork(). */
int jitw_watch_forks(void (*before)(void), void (*in_parent)(void), void (*in_child)(void))
{
    (void)before;
    (void)in_parent;
    (void)in_child;
    return 0;
}

static DWORD thread_slot = FLS_OUT_OF_INDEXES;

static void WINAPI free_thread(void *thread)
{
    free(thread);
}

static BOOL CALLBACK create_thread_slot(INIT_ONCE *once, void *parameter, void **context)
{
    (void)once;
    (void)parameter;
    (void)context;
    /* Threads will call free_thread() as they end, so this module has to stay loaded. */
    HMODULE module;
    if (GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                           (const char *)&thread_slot, &module))
        thread_slot = FlsAlloc(free_thread);
    return TRUE;
}

struct jitw_thread *jitw_this_thread(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    InitOnceExecuteOnce(&once, create_thread_slot, NULL, NULL);
    if (thread_slot == FLS_OUT_OF_INDEXES)
        return NULL;
    struct jitw_thread *thread = FlsGetValue(thread_slot);
    if (!thread) {
        thread = calloc(1, sizeof *thread);
        if (!thread || !FlsSetValue(thread_slot, thread)) {
            free(thread);
            return NULL;
        }
    }
    thread->id = jitw_thread_id(); /* a fiber can change threads */
    return thread;
}

uint32_t jitw_thread_id(void)
{
    return GetCurrentThreadId();
}

uint32_t jitw_process_id(void)
{
    return GetCurrentProcessId();
}

uint64_t jitw_nanoseconds(void)
{
    LARGE_INTEGER counter, frequency;
    QueryPerformanceCounter(&counter);
    QueryPerformanceFrequency(&frequency);
    uint64_t ticks = (uint64_t)counter.QuadPart, rate = (uint64_t)frequency.QuadPart;
    return ticks / rate * 1000000000u + ticks % rate * 1000000000u / rate;
}

const char *jitw_environment(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

int jitw_resolve_directory(const char *directory, char **absolute)
{
    *absolute = *directory ? _fullpath(NULL, directory, 0) : NULL;
    return *absolute ? 0 : -ENOENT;
}

void jitw_default_directories(const char *directories[JITW_DEFAULT_DIRECTORIES])
{
    directories[0] = ".";
    directories[1] = jitw_environment("TMP");
    directories[2] = jitw_environment("TEMP");
}

int jitw_copier_open(struct jitw_copier *copier)
{
    (void)copier;
    return 0;
}

int jitw_copy(struct jitw_copier *copier, void *to, uintptr_t from, size_t size)
{
    (void)copier;
    return ReadProcessMemory(GetCurrentProcess(), (const void *)from, to, size, NULL) ? 0 : -EFAULT;
}

void jitw_copier_close(struct jitw_copier *copier)
{
    (void)copier;
}
