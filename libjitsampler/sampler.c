/* The public calls about samplers. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "libjitsampler/core.h"
#include "libjitsampler/cpu.h"
#include "libjitsampler/recorder.h"

#define KNOWN_FLAGS                                                                                \
    (JITSAMPLER_WALL_CLOCK | JITSAMPLER_NO_STACKS | JITSAMPLER_NO_FILE | JITSAMPLER_APPEND |       \
     JITSAMPLER_COPY_STACKS)
#define DEFAULT_CALLBACK_FRAMES 127u
#define DEFAULT_BUFFER_SIZE (4u << 20)
#define DEFAULT_BUFFER_FOR_COPIES (16u << 20)
#define MIN_BUFFER_FOR_COPIES (256u << 10)
#define MIN_BUFFER_SIZE (16u << 10)
#define MAX_BUFFER_SIZE (1u << 30)

_Static_assert(sizeof(struct jitsampler_options) ==
                   offsetof(struct jitsampler_options, state_name_count) + sizeof(size_t),
               "a later field would lie in padding, which today's callers need not zero");

static int check_period(uint64_t period)
{
    if (period == JITSAMPLER_ON_DEMAND ||
        (period >= JITSAMPLER_MIN_PERIOD && period <= JITSAMPLER_MAX_PERIOD))
        return 0;
    return jsmp_fail(-EINVAL, "a period is in nanoseconds, from 50,000 to 1,000,000,000");
}

static size_t stored_period(uint64_t period)
{
    return period == JITSAMPLER_ON_DEMAND ? 0 : (size_t)period;
}

static int complete_options(struct jitsampler_options *options)
{
    options->path = options->path ? options->path : "perf.data";
    options->period = options->period ? options->period : DEFAULT_PERIOD;
    bool copies = options->flags & JITSAMPLER_COPY_STACKS;
    if (!options->buffer_size)
        options->buffer_size = copies ? DEFAULT_BUFFER_FOR_COPIES : DEFAULT_BUFFER_SIZE;
    if (options->flags & ~(uint32_t)KNOWN_FLAGS)
        return jsmp_fail(-ENOTSUP, "a flag needs a later release of libjitsampler");
    if (options->max_frames > JITSAMPLER_MAX_FRAMES)
        return jsmp_fail(-EINVAL, "max_frames is at most 1024");
    if (options->buffer_size < MIN_BUFFER_SIZE || options->buffer_size > MAX_BUFFER_SIZE)
        return jsmp_fail(-EINVAL, "buffer_size is from 16 KiB to 1 GiB");
    if (copies &&
        (options->flags & JITSAMPLER_NO_STACKS || options->buffer_size < MIN_BUFFER_FOR_COPIES))
        return jsmp_fail(-EINVAL, "to copy stacks, leave stacks on and buffer 256 KiB or more");
    if (options->state_name_count > (options->state_names ? JITSAMPLER_MAX_STATES : 0))
        return jsmp_fail(-EINVAL, "state_names holds state_name_count names, at most 32");
    return check_period(options->period);
}

static void free_sampler(jitsampler *sampler)
{
    jsmp_ring_free(&sampler->ring);
    free(sampler->path);
    free(sampler);
}

static jitsampler *create_sampler(const struct jitsampler_options *options)
{
    jitsampler *sampler = calloc(1, sizeof *sampler);
    if (!sampler)
        return NULL;
    sampler->process_id = jsmp_process_id();
    sampler->flags = options->flags;
    sampler->max_frames = options->max_frames ? options->max_frames : JITSAMPLER_MAX_FRAMES;
    sampler->max_callback_frames =
        options->max_frames ? options->max_frames : DEFAULT_CALLBACK_FRAMES;
    atomic_init(&sampler->period, stored_period(options->period));
    if (options->flags & JITSAMPLER_NO_FILE)
        return sampler;
    size_t size = strlen(options->path) + 1;
    sampler->path = malloc(size);
    if (!sampler->path || !jsmp_ring_init(&sampler->ring, (size_t)options->buffer_size)) {
        free_sampler(sampler);
        return NULL;
    }
    memcpy(sampler->path, options->path, size);
    return sampler;
}

static int choose_slot(jitsampler *sampler)
{
    static unsigned last_serial;
    sampler->serial = ++last_serial;
    sampler->slot = JITSAMPLER_MAX_SAMPLERS;
    for (unsigned slot = 0; slot < JITSAMPLER_MAX_SAMPLERS; slot++) {
        const jitsampler *other = atomic_load(&jsmp_slots[slot].sampler);
        if (!other)
            sampler->slot = slot;
        else if (other->path && sampler->path && strcmp(other->path, sampler->path) == 0)
            return jsmp_fail(-EBUSY, "another sampler is writing to that path; name another");
    }
    if (sampler->slot == JITSAMPLER_MAX_SAMPLERS)
        return jsmp_fail(-EBUSY, "8 samplers are running, which is the limit; stop one");
    return 0;
}

static int launch(jitsampler *sampler, const struct jitsampler_options *options)
{
    int result = choose_slot(sampler);
    if (!result && sampler->path)
        result = jsmp_recorder_start(sampler, options);
    if (result)
        return result;
    result = jsmp_add_sampler(sampler);
    if (result && sampler->recorder)
        jsmp_recorder_stop(sampler->recorder);
    return result;
}

int jitsampler_start(jitsampler **sampler, const struct jitsampler_options *options)
{
    if (!sampler)
        return jsmp_fail(-EINVAL, "pass the address of a variable for the sampler");
    *sampler = NULL;
    struct jitsampler_options chosen;
    int result = jsmp_copy_options(&chosen, sizeof chosen, options);
    if (!result)
        result = complete_options(&chosen);
    if (result)
        return result;
    result = jsmp_system_init();
    if (result)
        return jsmp_fail(result, NO_INIT_REASON);
    jitsampler *made = create_sampler(&chosen);
    if (!made)
        return jsmp_fail(-ENOMEM, "out of memory; try a smaller buffer_size");
    jsmp_lock(LOCK_LIFECYCLE);
    result = launch(made, &chosen);
    jsmp_unlock(LOCK_LIFECYCLE);
    if (result)
        free_sampler(made);
    else
        *sampler = made;
    return result;
}

static bool is_alive(const jitsampler *sampler)
{
    return atomic_load(&jsmp_slots[sampler->slot].sampler) == sampler;
}

static int fail_as_inherited(void)
{
    return jsmp_fail(-ECHILD, "the sampler belongs to the parent process; stop it and start one");
}

int jitsampler_set_period(jitsampler *sampler, uint64_t period)
{
    if (!sampler)
        return 0;
    int result = is_alive(sampler) ? check_period(period) : fail_as_inherited();
    if (!result)
        jsmp_change_period(sampler, stored_period(period));
    return result;
}

__attribute__((noinline)) int jitsampler_take_sample(jitsampler *sampler, jitsampler_thread *thread)
{
    if (!sampler || !thread)
        return 0;
    if (!is_alive(sampler))
        return fail_as_inherited();
    if (thread != jsmp_current_thread())
        return jsmp_interrupt_if_registered(sampler, thread);
    struct jsmp_snapshot caller = {
        .registers =
            jsmp_caller_registers(thread, __builtin_frame_address(0), __builtin_return_address(0))};
    if (sampler->flags & JITSAMPLER_COPY_STACKS)
        caller.registers.sp = (uintptr_t)__builtin_dwarf_cfa() - CFA_ABOVE_SP;
    jsmp_sample(sampler, thread, jsmp_nominal_period(sampler), &caller);
    return 0;
}

int jitsampler_flush(jitsampler *sampler)
{
    if (!sampler)
        return 0;
    if (!is_alive(sampler))
        return fail_as_inherited();
    return sampler->recorder ? jsmp_recorder_flush(sampler->recorder) : 0;
}

static int copy_counts(const jitsampler *sampler, struct jitsampler_counts *counts)
{
    if (!counts || counts->struct_size < offsetof(struct jitsampler_counts, by_state))
        return jsmp_fail(-EINVAL, "set struct_size to the sizeof the counts");
    struct jitsampler_counts all = {.struct_size = counts->struct_size};
    if (sampler) {
        all.without_registers = atomic_load(&sampler->without_registers);
        all.lost = atomic_load(&sampler->lost);
        for (unsigned state = 0; state < JITSAMPLER_MAX_STATES; state++)
            all.samples += all.by_state[state] = atomic_load(&sampler->by_state[state]);
    }
    memcpy(counts, &all, all.struct_size < sizeof all ? all.struct_size : sizeof all);
    return 0;
}

int jitsampler_get_counts(const jitsampler *sampler, struct jitsampler_counts *counts)
{
    return !sampler || is_alive(sampler) ? copy_counts(sampler, counts) : fail_as_inherited();
}

int jitsampler_stop(jitsampler *sampler, struct jitsampler_counts *counts)
{
    int result = 0;
    if (sampler && is_alive(sampler)) {
        jsmp_lock(LOCK_LIFECYCLE);
        jsmp_remove_sampler(sampler);
        if (sampler->recorder)
            result = jsmp_recorder_stop(sampler->recorder);
        jsmp_unlock(LOCK_LIFECYCLE);
    }
    int counted = counts ? copy_counts(sampler, counts) : 0;
    if (sampler)
        free_sampler(sampler);
    return result ? result : counted;
}
