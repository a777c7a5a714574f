#include "unwind/replaced_frame.h"

#include <string.h>

bool code_replaces_frame(struct cursor code)
{
    static const uint8_t copy_link[] = {0x48, 0x8b, 0x45, 0x00, 0x50}; /* mov (%rbp),%rax; push */
    return code.left > sizeof copy_link && memcmp(code.next, copy_link, sizeof copy_link) == 0;
}

/* The link was copied from the skipped frame, so that frame is where the same value lies. */
void enter_replaced_frame(struct machine_state *state)
{
    uint64_t link = state->registers[state->cpu->frame_pointer];
    uint64_t value;
    for (uint64_t slot = state->registers[state->cpu->stack_pointer];
         slot < link && machine_load(state, slot, &value); slot += sizeof value)
        if (value == link) {
            machine_set(state, state->cpu->frame_pointer, slot);
            return;
        }
}
