/* Lays a sample out as perf does. Nothing here locks, allocates or waits. */
#include "libjitsampler/core.h"
#include "libjitsampler/cpu.h"
#include "libjitsampler/records.h"
#include "libjitsampler/target.h"

#define REGISTERS_ABI (sizeof(void *) == 8 ? PERFDATA_REGS_ABI_64 : PERFDATA_REGS_ABI_32)
#define FIELD sizeof(uint64_t)

static uint64_t *put_frames(uint64_t *next, const uint64_t *frames, size_t count)
{
    *next++ = 1 + count;
    *next++ = PERFDATA_CONTEXT_USER;
    /* perf takes the highest values for changes of context, and drops a chain with a wrong one. */
    for (size_t i = 0; i < count; i++)
        *next++ = frames[i] < PERFDATA_CONTEXT_MIN ? frames[i] : 0;
    return next;
}

static uint64_t *put_registers(uint64_t *next, uint64_t numbers,
                               const struct jitsampler_registers *known, const uint64_t *others)
{
    *next++ = numbers ? REGISTERS_ABI : 0;
    for (; numbers; numbers &= numbers - 1) {
        unsigned number = (unsigned)__builtin_ctzll(numbers);
        if (number == cpu.sp_number || number == cpu.fp_number)
            *next++ = number == cpu.sp_number ? known->sp : known->fp;
        else if (number == cpu.pc_number || (number && number == cpu.link_number))
            *next++ = number == cpu.pc_number ? known->pc : known->link;
        else
            *next++ = others ? others[number] : 0;
    }
    return next;
}

/* Not memcpy(), which a sanitizer would stop at the gaps between a function's variables. */
__attribute__((no_sanitize("address", "thread", "alignment"))) static size_t
copy_live_stack(uint64_t *to, uintptr_t sp, size_t size)
{
    const volatile uintptr_t *from = (const volatile uintptr_t *)sp;
    for (size_t i = 0; i < size / sizeof *from; i++)
        ((uintptr_t *)to)[i] = from[i];
    return size;
}

/* Of a stack that we were not told of, such as a coroutine's, only the system knows the end. */
static size_t stack_to_copy(const jitsampler_thread *thread, uint64_t sp, size_t room,
                            bool *is_live)
{
    size_t live = sp % sizeof(uintptr_t) ? 0 : jsmp_live_stack_size(thread, sp);
    *is_live = live >= FIELD;
    return (live >= FIELD && live < room ? live : room) / FIELD * FIELD;
}

bool jsmp_store_sample(jitsampler *sampler, const jitsampler_thread *thread,
                       const struct jitsampler_sample *sample, const struct jsmp_snapshot *snapshot)
{
    bool has_chain = !(sampler->flags & JITSAMPLER_NO_STACKS);
    bool has_copy = sampler->flags & JITSAMPLER_COPY_STACKS;
    uint64_t numbers = snapshot ? stored_registers(has_copy) : 0;
    uintptr_t sp = (uintptr_t)sample->registers.sp;
    bool copies = has_copy && numbers && sp && !thread->options.walk_stack;
    size_t chain_fields = !has_chain ? 0 : copies ? 1 : 2 + sample->frame_count;
    size_t fields =
        chain_fields + 1 + (size_t)__builtin_popcountll(numbers) + has_copy + copies + 1;
    size_t size = sizeof(struct perfdata_sample_start) + fields * FIELD;
    bool is_live = false;
    size_t stack_size = copies ? stack_to_copy(thread, sp, LARGEST_RECORD - size, &is_live) : 0;
    size += stack_size;
    struct perfdata_sample_start *record = jsmp_ring_reserve(&sampler->ring, size);
    if (!record)
        return false;
    *record = (struct perfdata_sample_start){
        .header = record_header(PERFDATA_SAMPLE, size),
        .ip = sample->registers.pc,
        .pid = sampler->process_id,
        .tid = sample->thread_id,
        .time = sample->time,
        .period = sample->weight,
    };
    uint64_t *next = (uint64_t *)(record + 1);
    if (copies)
        *next++ = 0;
    else if (has_chain)
        next = put_frames(next, sample->frames, sample->frame_count);
    next = put_registers(next, numbers, &sample->registers,
                         snapshot && !thread->options.read_registers ? snapshot->by_number : NULL);
    if (has_copy)
        *next++ = stack_size;
    if (stack_size) {
        size_t filled = is_live ? copy_live_stack(next, sp, stack_size)
                                : jsmp_read_memory(next, sp, stack_size);
        next += stack_size / FIELD;
        *next++ = filled;
    }
    *next = PERFDATA_VM_STATE_ID(sample->state);
    bool has_moved =
        snapshot && snapshot->is_waiting && jsmp_target_cpu_time(thread) != snapshot->cpu_time;
    (has_moved ? jsmp_ring_cancel : jsmp_ring_commit)(record, size);
    return !has_moved;
}
