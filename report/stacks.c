#include "report/stacks.h"

static inline void add_resolved(struct stack_reader *reader, struct resolved resolved)
{
    reader->depth += 1u + resolved.inlined_calls;
    if (reader->depth <= STACK_MAX_DEPTH || !reader->locations.count)
        *ARRAY_PUSH(&reader->locations) = resolved.location;
}

static struct resolved add_frame(struct stack_reader *reader, const struct timed_sample *sample,
                                 uint32_t space, uint64_t address)
{
    struct resolved resolved = resolver_find(reader->resolver, space, address, sample->time);
    if (resolved.is_contested && !reader->locations.count)
        reader->samples_in_doubt +=
            timeline_is_in_doubt(&reader->analysis->timeline, space, address, sample->time);
    add_resolved(reader, resolved);
    return resolved;
}

static uint32_t space_of_leaf(const struct timed_sample *sample)
{
    unsigned mode = sample->misc & PERFDATA_MISC_MODE_MASK;
    if (mode == PERFDATA_MISC_KERNEL)
        return SPACE_KERNEL;
    return mode == PERFDATA_MISC_USER ? sample->process : SPACE_UNKNOWN;
}

static uint32_t space_after(uint64_t context, const struct timed_sample *sample)
{
    if (context == PERFDATA_CONTEXT_KERNEL)
        return SPACE_KERNEL;
    return context == PERFDATA_CONTEXT_USER || context == PERFDATA_CONTEXT_USER_DEFERRED
               ? sample->process
               : SPACE_UNKNOWN;
}

/*
 * The first address of each context is where it was interrupted. The others follow calls, so the
 * byte before is the one with the right line, and the right function if the call never returns.
 */
static bool add_chain(struct stack_reader *reader, const struct timed_sample *sample)
{
    uint32_t leaf_space = space_of_leaf(sample);
    uint32_t space = leaf_space;
    bool follows_call = false;
    bool has_user_frames = false;
    bool may_be_deferred = true;
    for (struct cursor chain = sample->fields.callchain; chain.left;) {
        uint64_t word = cursor_u64(&chain);
        if (word == PERFDATA_CONTEXT_USER_DEFERRED && may_be_deferred) {
            chain =
                inventory_deferred_chain(reader->inventory, sample->fields.tid, cursor_u64(&chain));
            may_be_deferred = false;
        }
        if (word >= PERFDATA_CONTEXT_MIN) {
            space = space_after(word, sample);
            follows_call = false;
        } else if (word) {
            if (!reader->locations.count && space != leaf_space)
                add_frame(reader, sample, leaf_space, sample->fields.ip);
            add_frame(reader, sample, space, word - follows_call);
            has_user_frames |= space == sample->process;
            follows_call = true;
        }
    }
    return has_user_frames;
}

static void add_copied_stack(struct stack_reader *reader, const struct timed_sample *sample,
                             const struct event *event)
{
    const struct cpu *cpu =
        cpu_find(reader->machine, sample->fields.registers_abi == PERFDATA_REGS_ABI_64);
    struct machine_state state;
    if (!cpu || !unwind_begin(&state, cpu, event, &sample->fields)) {
        reader->samples_not_unwound++;
        return;
    }
    struct resolved frame =
        add_frame(reader, sample, sample->process, state.registers[cpu->program_counter]);
    bool met_long_expression = unwind_rule_is_past_limit(frame.rule);
    for (size_t left = state.stack.left / cpu->word_size; left && unwind_step(&state, frame.rule);
         left--) {
        uint64_t address = state.registers[cpu->program_counter];
        frame = resolver_find(reader->resolver, sample->process,
                              address - !unwind_rule_is_signal_frame(frame.rule), sample->time);
        /* The frame pointer was none, or the tables were wrong. */
        if (!frame.is_code)
            break;
        add_resolved(reader, frame);
        met_long_expression |= unwind_rule_is_past_limit(frame.rule);
    }
    reader->samples_with_long_expression += met_long_expression;
}

/* With perf record --call-graph lbr, the branches are the calls that have not yet returned. */
static void add_branch_calls(struct stack_reader *reader, const struct timed_sample *sample)
{
    bool needs_callee = space_of_leaf(sample) == SPACE_KERNEL;
    for (struct cursor branches = sample->fields.branches; branches.left; needs_callee = false) {
        uint64_t from = cursor_u64(&branches);
        uint64_t to = cursor_u64(&branches);
        cursor_u64(&branches); /* flags */
        if (needs_callee)
            add_frame(reader, sample, sample->process, to);
        add_frame(reader, sample, sample->process, from);
    }
}

void stack_read(struct stack_reader *reader, const struct timed_sample *sample)
{
    const struct sample *fields = &sample->fields;
    const struct event *event = &reader->analysis->scan.recording.events.list.items[fields->event];
    reader->locations.count = reader->depth = 0;
    bool has_user_frames = add_chain(reader, sample);
    bool unwinds = !has_user_frames && fields->registers_abi && fields->stack.left;
    if (!reader->locations.count && unwinds && space_of_leaf(sample) != sample->process)
        add_frame(reader, sample, space_of_leaf(sample), fields->ip);
    if (unwinds)
        add_copied_stack(reader, sample, event);
    if (!reader->locations.count)
        add_frame(reader, sample, space_of_leaf(sample), fields->ip);
    if (!has_user_frames && !unwinds && event->branch_sample_type & PERFDATA_BRANCH_CALL_STACK)
        add_branch_calls(reader, sample);
    reader->samples_too_deep += reader->depth > STACK_MAX_DEPTH;
}
