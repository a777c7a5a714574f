#include "jitdump/v8_machine_code.h"

#include <elf.h>

#include "base/cursor.h"

/* Moves between registers may come before a loop's check. */
#define MOST_BYTES_BEFORE_CHECK 16u
#define SHORTEST_CHECK_AND_JUMP 6u

bool v8_follows_call(const struct v8_machine_code *code, uint32_t offset)
{
    const uint8_t *end = code->bytes + offset;
    if (offset < 6)
        return false;
    if (code->elf_machine == EM_AARCH64) /* bl, blr */
        return (end[-1] & 0xfc) == 0x94 || (end[-1] == 0xd6 && end[-2] == 0x3f);
    /* To a distance, to a register, and through a register with a short or a long offset. */
    return code->elf_machine == EM_X86_64 &&
           (end[-5] == 0xe8 || (end[-2] == 0xff && (end[-1] & 0xf8) == 0xd0) ||
            (end[-3] == 0xff && (end[-2] & 0xf8) == 0x50) ||
            (end[-6] == 0xff && (end[-5] & 0xf8) == 0x90));
}

/* The size of a check for interrupts: cmp rsp, [r13 + N], or cmpb [r13 + N], 0. Otherwise 0. */
static uint32_t check_size(const uint8_t *at)
{
    if (at[0] == 0x49 && at[1] == 0x3b && at[2] == 0x65)
        return 4;
    return at[0] == 0x41 && at[1] == 0x80 && at[2] == 0x7d && !at[4] ? 5 : 0;
}

static bool read_jump(struct cursor *rest, int32_t *distance)
{
    uint8_t opcode = cursor_u8(rest);
    if (opcode == 0xeb || (opcode & 0xf0) == 0x70) {
        uint8_t byte = cursor_u8(rest);
        *distance = byte < 0x80 ? byte : byte - 0x100;
    } else if (opcode == 0xe9 || (opcode == 0x0f && (cursor_u8(rest) & 0xf0) == 0x80)) {
        *distance = (int32_t)cursor_u32(rest);
    } else {
        return false;
    }
    return !rest->overrun;
}

/* Turbofan ends a loop with that check, and one of the two jumps after it goes back. */
uint32_t v8_loop_start(const struct v8_machine_code *code, uint32_t offset, uint32_t end)
{
    if (code->elf_machine != EM_X86_64)
        return 0;
    for (uint32_t at = offset;
         at - offset <= MOST_BYTES_BEFORE_CHECK && end - at >= SHORTEST_CHECK_AND_JUMP; at++) {
        uint32_t size = check_size(code->bytes + at);
        if (!size)
            continue;
        struct cursor rest = cursor_over(code->bytes + at + size, end - at - size,
                                         __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
        int32_t distance;
        for (int jumps = 0; jumps < 2 && read_jump(&rest, &distance); jumps++) {
            int64_t target = (int64_t)(end - rest.left) + distance;
            if (target > 0 && target < offset)
                return (uint32_t)target;
        }
        return 0;
    }
    return 0;
}
