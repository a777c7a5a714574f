/* Interrupts by suspending a thread. Its CPU time is counted in cycles where that is possible. */
#include "libjitsampler/target.h"

#include <errno.h>
#include <stdlib.h>

#include "libjitsampler/core.h"
#include "libjitsampler/windows/win32.h"

#if defined(__x86_64__)
#define REGISTERS context.Rip, context.Rsp, context.Rbp, 0
#define READ_CYCLES() __builtin_ia32_rdtsc()
#elif defined(__i386__)
#define REGISTERS context.Eip, context.Esp, context.Ebp, 0
#define READ_CYCLES() __builtin_ia32_rdtsc()
#elif defined(__aarch64__)
#define REGISTERS context.Pc, context.Sp, context.Fp, context.Lr
#define READ_CYCLES() 0
#endif

#define SYSTEM_TICK (16 * MILLISECOND)
#define FILE_TIME_UNIT 100u /* nanoseconds */
#define CALIBRATION_TIME (200 * MICROSECOND)

/* What NtQueryInformationThread gives for ThreadSystemThreadInformation, since Windows 10. */
#define SYSTEM_THREAD_INFORMATION_CLASS 40
#define THREAD_STATE_WAITING 5
struct system_thread_information {
    LARGE_INTEGER times[3];
    ULONG wait_time;
    void *start_address;
    HANDLE client_id[2];
    LONG priorities[2];
    ULONG context_switches;
    ULONG state;
    ULONG wait_reason;
};
typedef LONG(WINAPI *query_function)(HANDLE, int, void *, ULONG, ULONG *);
typedef HRESULT(WINAPI *description_function)(HANDLE, wchar_t **);

struct jsmp_target {
    HANDLE handle;
};

static query_function query_thread;
static double nanoseconds_per_cycle; /* 0: only the coarse times are to be had */

static void calibrate(void)
{
    ULONG64 used = 0;
    if (nanoseconds_per_cycle > 0 || !QueryThreadCycleTime(GetCurrentThread(), &used) || !used)
        return;
    uint64_t start = jsmp_now();
    uint64_t first = READ_CYCLES();
    uint64_t end;
    do
        end = jsmp_now();
    while (end - start < CALIBRATION_TIME);
    uint64_t cycles = READ_CYCLES() - first;
    nanoseconds_per_cycle = cycles ? (double)(end - start) / (double)cycles : 0;
}

int jsmp_interrupts_enable(void)
{
    query_thread = OPTIONAL_FUNCTION(query_function, L"ntdll", "NtQueryInformationThread");
    calibrate();
    return 0;
}

void jsmp_interrupts_disable(void)
{
}

static void find_name(jitsampler_thread *thread)
{
    description_function describe =
        OPTIONAL_FUNCTION(description_function, L"kernel32", "GetThreadDescription");
    wchar_t *description;
    if (describe && SUCCEEDED(describe(GetCurrentThread(), &description))) {
        jsmp_copy_wide_name(thread->name, sizeof thread->name, description);
        LocalFree(description);
    }
}

int jsmp_target_open(jitsampler_thread *thread)
{
    thread->target = malloc(sizeof *thread->target);
    if (!thread->target)
        return -ENOMEM;
    thread->id = GetCurrentThreadId();
    thread->target->handle = OpenThread(
        THREAD_SUSPEND_RESUME | THREAD_GET_CONTEXT | THREAD_QUERY_INFORMATION, FALSE, thread->id);
    if (!thread->target->handle) {
        free(thread->target);
        return -EPERM;
    }
    ULONG_PTR lowest;
    ULONG_PTR top;
    GetCurrentThreadStackLimits(&lowest, &top);
    /* A fiber's stack may be freed while the thread lives on. */
    if (!IsThreadAFiber()) {
        atomic_store(&thread->own_stack.lowest, lowest);
        atomic_store(&thread->own_stack.size, top - lowest);
    }
    find_name(thread);
    return 0;
}

void jsmp_target_close(jitsampler_thread *thread)
{
    CloseHandle(thread->target->handle);
    free(thread->target);
}

/* Windows has no fork(). */
void jsmp_target_renew(jitsampler_thread *thread)
{
    (void)thread;
}

static uint64_t from_file_time(FILETIME time)
{
    return ((uint64_t)time.dwHighDateTime << 32 | time.dwLowDateTime) * FILE_TIME_UNIT;
}

uint64_t jsmp_target_cpu_time(const jitsampler_thread *thread)
{
    ULONG64 cycles = 0;
    if (nanoseconds_per_cycle > 0) {
        QueryThreadCycleTime(thread->target->handle, &cycles);
        return (uint64_t)((double)cycles * nanoseconds_per_cycle);
    }
    FILETIME created, exited, kernel, user;
    if (!GetThreadTimes(thread->target->handle, &created, &exited, &kernel, &user))
        return 0;
    return from_file_time(kernel) + from_file_time(user);
}

/* Even the cycles of a running thread may be added up only on a tick. */
uint64_t jsmp_cpu_time_step(void)
{
    return SYSTEM_TICK;
}

bool jsmp_target_is_running(const jitsampler_thread *thread, uint64_t cpu_time)
{
    (void)cpu_time;
    struct system_thread_information information;
    return !query_thread ||
           query_thread(thread->target->handle, SYSTEM_THREAD_INFORMATION_CLASS, &information,
                        sizeof information, NULL) != 0 ||
           information.state != THREAD_STATE_WAITING;
}

bool jsmp_target_interrupt(jitsampler_thread *thread)
{
    HANDLE handle = thread->target->handle;
    if (jsmp_process_is_exiting() || SuspendThread(handle) == (DWORD)-1)
        return false;
    /* Suspending is only a request. Reading the context waits until the thread has stopped. */
    CONTEXT context = {.ContextFlags = CONTEXT_CONTROL};
    context.ContextFlags |= CONTEXT_INTEGER;
    bool readable = GetThreadContext(handle, &context);
    DWORD exit_code;
    bool ended = !readable && GetExitCodeThread(handle, &exit_code) && exit_code != STILL_ACTIVE;
    struct jitsampler_registers registers = {REGISTERS};
    if (!ended)
        jsmp_serve_requests(
            thread, &(struct jsmp_snapshot){
                        .registers = readable ? registers : (struct jitsampler_registers){0}});
    ResumeThread(handle);
    return !ended;
}
