/* Call frame instructions, as far as they can be told apart without running them. */
#ifndef UNWIND_FRAMES_INSTRUCTIONS_H
#define UNWIND_FRAMES_INSTRUCTIONS_H

#include "base/buffer.h"
#include "base/cursor.h"

#define FRAME_MAX_REGISTER 255u

struct instruction_facts {
    bool defines_cfa;
    bool signs_with_pc;
    uint8_t last_register; /* the highest that has a rule */
};

/* Returns what is wrong with them, or NULL. Adds to `facts`. */
const char *instructions_check(struct cursor code, struct instruction_facts *facts);
/* Appends checked ones, less signing with the PC and rules for registers past `last_register`. */
void instructions_copy(struct buffer *out, struct cursor code, uint8_t last_register);

#endif
