#include "report/stacks.h"

static void unwind(void *context, struct sample_walk *sample)
{
    struct stack_reader *reader = context;
    const struct cpu *cpu =
        cpu_find(reader->machine, sample->fields.registers_abi == PERFDATA_REGS_ABI_64);
    struct machine_state state;
    if (!cpu || !unwind_begin(&state, cpu, sample_walk_event(sample), &sample->fields)) {
        reader->samples_not_unwound++;
        return;
    }
    uint64_t address = state.registers[cpu->program_counter];
    struct resolved frame = resolver_find(reader->resolver, sample->process, address, sample->time);
    sample_walk_add_frame(sample, sample->process, address);
    bool met_long_expression = unwind_rule_is_past_limit(frame.rule);
    for (size_t left = state.stack.left / cpu->word_size; left && unwind_step(&state, frame.rule);
         left--) {
        address = state.registers[cpu->program_counter] - !unwind_rule_is_signal_frame(frame.rule);
        frame = resolver_find(reader->resolver, sample->process, address, sample->time);
        /* The frame pointer was none, or the tables were wrong. */
        if (!frame.is_code)
            break;
        sample_walk_add_frame(sample, sample->process, address);
        met_long_expression |= unwind_rule_is_past_limit(frame.rule);
    }
    reader->samples_with_long_expression += met_long_expression;
}

void stack_read(struct stack_reader *reader, struct sample_walk *sample)
{
    sample_walk_read_frames(sample, unwind, reader);
    reader->locations.count = 0;
    ARRAY_RESERVE(&reader->locations, sample->frames.count);
    size_t depth = 0, count = 0;
    ARRAY_FOR_EACH(frame, &sample->frames) {
        struct resolved resolved =
            resolver_find(reader->resolver, frame->space, frame->address, sample->time);
        bool is_leaf = !depth;
        if (is_leaf && resolved.is_contested)
            reader->samples_in_doubt += timeline_is_in_doubt(
                &reader->analysis->timeline, frame->space, frame->address, sample->time);
        depth += 1u + resolved.inlined_calls;
        if (is_leaf || depth <= STACK_MAX_DEPTH)
            reader->locations.items[count++] = resolved.location;
    }
    reader->locations.count = count;
    reader->samples_too_deep += depth > STACK_MAX_DEPTH;
}
