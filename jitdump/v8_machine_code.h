/* The two things that are recognised in V8's machine code, without disassembling it. */
#ifndef JITDUMP_V8_MACHINE_CODE_H
#define JITDUMP_V8_MACHINE_CODE_H

#include <stdbool.h>
#include <stdint.h>

struct v8_machine_code {
    const uint8_t *bytes;
    uint32_t size;
    uint32_t elf_machine;
};

/* Whether a call seems to end just before the offset. Other bytes may look like one. */
bool v8_follows_call(const struct v8_machine_code *code, uint32_t offset);
/* If the code between the offsets closes a loop, where that loop starts; otherwise 0. */
uint32_t v8_loop_start(const struct v8_machine_code *code, uint32_t offset, uint32_t end);

#endif
