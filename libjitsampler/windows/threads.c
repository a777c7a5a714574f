/* The clock, locks, events, workers and the current thread. */
#include <errno.h>
#include <process.h>
#include <stdlib.h>

#include "libjitsampler/core.h"
#include "libjitsampler/windows/win32.h"

#ifndef CREATE_WAITABLE_TIMER_HIGH_RESOLUTION
#define CREATE_WAITABLE_TIMER_HIGH_RESOLUTION 2
#endif
#define TIMER_UNIT 100u /* nanoseconds */
#define EXIT_LOCK_ATTEMPTS 100

static SRWLOCK locks[LOCK_COUNT];
static DWORD current_thread;
static DWORD last_reason;
static DWORD exit_notice; /* fiber storage, the only kind that has destructors */
static uint64_t ticks_per_second;
static atomic_bool exiting;

/* This also runs when a fiber is deleted, perhaps on another thread, or after unregistering. */
static void WINAPI on_thread_exit(void *thread)
{
    if (thread && thread == jsmp_current_thread() && !IsThreadAFiber() &&
        !jsmp_process_is_exiting())
        jitsampler_unregister_thread(thread);
}

/*
 * ExitProcess() kills the ticker. If that had just suspended the exiting thread, nobody would
 * resume it. In a DLL this runs after the killing, so the lock's owner may be gone.
 */
static void stop_suspending(void)
{
    atomic_store(&exiting, true);
    for (int attempt = 0; attempt < EXIT_LOCK_ATTEMPTS; attempt++) {
        if (TryAcquireSRWLockExclusive(&locks[LOCK_REGISTRY])) {
            ReleaseSRWLockExclusive(&locks[LOCK_REGISTRY]);
            return;
        }
        Sleep(1);
    }
}

bool jsmp_process_is_exiting(void)
{
    return atomic_load(&exiting);
}

static BOOL CALLBACK init_once(INIT_ONCE *once, void *unused, void **context)
{
    (void)once, (void)unused, (void)context;
    LARGE_INTEGER frequency;
    QueryPerformanceFrequency(&frequency);
    ticks_per_second = (uint64_t)frequency.QuadPart;
    current_thread = TlsAlloc();
    last_reason = TlsAlloc();
    exit_notice = FlsAlloc(on_thread_exit);
    /* The destructor and the workers must not outlive their code. */
    HMODULE self;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN,
                       (const wchar_t *)(const void *)locks, &self);
    return current_thread != TLS_OUT_OF_INDEXES && last_reason != TLS_OUT_OF_INDEXES &&
           exit_notice != FLS_OUT_OF_INDEXES && atexit(stop_suspending) == 0;
}

int jsmp_system_init(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    return InitOnceExecuteOnce(&once, init_once, NULL, NULL) ? 0 : -ENOMEM;
}

int jsmp_reasons_init(void)
{
    return jsmp_system_init();
}

uint64_t jsmp_now(void)
{
    LARGE_INTEGER counter;
    QueryPerformanceCounter(&counter);
    uint64_t ticks = (uint64_t)counter.QuadPart;
    return ticks / ticks_per_second * SECOND + ticks % ticks_per_second * SECOND / ticks_per_second;
}

void jsmp_lock(enum jsmp_lock lock)
{
    AcquireSRWLockExclusive(&locks[lock]);
}

void jsmp_unlock(enum jsmp_lock lock)
{
    ReleaseSRWLockExclusive(&locks[lock]);
}

int jsmp_set_current_thread(jitsampler_thread *thread)
{
    return FlsSetValue(exit_notice, thread) && TlsSetValue(current_thread, thread) ? 0 : -ENOMEM;
}

jitsampler_thread *jsmp_current_thread(void)
{
    return TlsGetValue(current_thread);
}

void jsmp_set_last_reason(const char *reason)
{
    TlsSetValue(last_reason, (void *)reason);
}

const char *jsmp_last_reason(void)
{
    return TlsGetValue(last_reason);
}

/* A plain timeout is rounded up to the system's tick of about 16 ms, so the timer ends the wait. */
struct jsmp_event {
    HANDLE event;
    HANDLE timer;
};

struct jsmp_event *jsmp_event_create(void)
{
    struct jsmp_event *event = malloc(sizeof *event);
    if (!event)
        return NULL;
    event->event = CreateEventW(NULL, FALSE, FALSE, NULL);
    event->timer =
        CreateWaitableTimerExW(NULL, NULL, CREATE_WAITABLE_TIMER_HIGH_RESOLUTION, TIMER_ALL_ACCESS);
    if (!event->timer)
        event->timer = CreateWaitableTimerExW(NULL, NULL, 0, TIMER_ALL_ACCESS);
    if (event->event && event->timer)
        return event;
    jsmp_event_destroy(event);
    return NULL;
}

void jsmp_event_destroy(struct jsmp_event *event)
{
    if (event && event->event)
        CloseHandle(event->event);
    if (event && event->timer)
        CloseHandle(event->timer);
    free(event);
}

void jsmp_event_set(struct jsmp_event *event)
{
    SetEvent(event->event);
}

bool jsmp_event_wait(struct jsmp_event *event, uint64_t deadline)
{
    if (deadline == NEVER)
        return WaitForSingleObject(event->event, INFINITE) == WAIT_OBJECT_0;
    uint64_t now = jsmp_now();
    uint64_t delay = deadline > now ? deadline - now : 0;
    LARGE_INTEGER relative = {.QuadPart = -(LONGLONG)(delay / TIMER_UNIT + 1)};
    SetWaitableTimer(event->timer, &relative, 0, NULL, NULL, FALSE);
    /* The timeout is for a second waiter, whose turn on the timer the first has taken. */
    HANDLE handles[] = {event->event, event->timer};
    return WaitForMultipleObjects(2, handles, FALSE, (DWORD)(delay / MILLISECOND) + 20) ==
           WAIT_OBJECT_0;
}

struct jsmp_worker {
    HANDLE thread;
    void (*run)(void *);
    void *argument;
};

static unsigned __stdcall worker_main(void *worker)
{
    const struct jsmp_worker *self = worker;
    self->run(self->argument);
    return 0;
}

int jsmp_worker_start(struct jsmp_worker **worker, void (*run)(void *), void *argument)
{
    struct jsmp_worker *made = malloc(sizeof *made);
    if (!made)
        return -ENOMEM;
    *made = (struct jsmp_worker){NULL, run, argument};
    made->thread = (HANDLE)_beginthreadex(NULL, 0, worker_main, made, 0, NULL);
    if (!made->thread) {
        free(made);
        return -EAGAIN;
    }
    *worker = made;
    return 0;
}

void jsmp_worker_join(struct jsmp_worker *worker)
{
    WaitForSingleObject(worker->thread, INFINITE);
    CloseHandle(worker->thread);
    free(worker);
}

void jsmp_worker_settle_in(const char *name, bool punctual)
{
    (void)name;
    if (punctual)
        SetThreadPriority(GetCurrentThread(), THREAD_PRIORITY_TIME_CRITICAL);
}
