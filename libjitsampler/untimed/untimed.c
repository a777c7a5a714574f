/* For systems whose threads are all sampled by the ticker, under the names they registered with. */
#include "libjitsampler/target.h"

bool jsmp_target_start_timer(jitsampler_thread *thread, unsigned slot, bool wall_clock,
                             uint64_t period)
{
    (void)thread, (void)slot, (void)wall_clock, (void)period;
    return false;
}

void jsmp_target_stop_timer(jitsampler_thread *thread, unsigned slot)
{
    (void)thread, (void)slot;
}

uint64_t jsmp_target_tick_time(const jitsampler_thread *thread)
{
    return jsmp_target_cpu_time(thread);
}

bool jsmp_target_recheck_name(char name[THREAD_NAME_SIZE])
{
    (void)name;
    return false;
}

uint64_t jsmp_workers_cpu_time(void)
{
    return 0;
}

size_t jsmp_read_memory(void *to, uintptr_t from, size_t size)
{
    (void)to, (void)from, (void)size;
    return 0;
}

size_t jsmp_read_build_id(uint64_t file_start,
                          uint8_t *id) /* NOLINT(readability-non-const-parameter) */
{
    (void)file_start, (void)id;
    return 0;
}
