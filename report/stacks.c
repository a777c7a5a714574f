#include "report/stacks.h"

void stack_read(struct stack_reader *reader, struct sample_walk *sample)
{
    unwinder_read_frames(reader->unwinder, sample);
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
    sample->is_cut |= depth > STACK_MAX_DEPTH;
    if (sample->is_cut)
        *ARRAY_PUSH(&reader->locations) = resolver_cut_stack(reader->resolver);
}
