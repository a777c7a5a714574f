#include "agents/jvm/polled_loop.h"

#include <stdbool.h>
#include <string.h>

#include "agents/jvm/vm_structs.h"

/* test eax, [register] */
static bool is_poll(const uint8_t *code, uint32_t left)
{
    uint32_t prefix = left && code[0] == 0x41;
    return IS_X86_64 && left >= prefix + 2 && code[prefix] == 0x85 && !(code[prefix + 1] & 0xb8);
}

/* Returns the size of what may be a jump, or 0. */
static uint32_t read_jump(const uint8_t *code, uint32_t left, int32_t *distance)
{
    if (left >= 2 && ((code[0] & 0xf0) == 0x70 || code[0] == 0xeb)) {
        *distance = code[1] - 0x100 * (code[1] >> 7);
        return 2;
    }
    uint32_t size = code[0] == 0xe9 ? 5 : left >= 2 && code[0] == 0x0f && code[1] >> 4 == 8 ? 6 : 0;
    if (!size || size > left)
        return 0;
    memcpy(distance, code + size - sizeof *distance, sizeof *distance);
    return size;
}

struct code_range polled_loop(const uint8_t *code, uint32_t at, struct code_range between)
{
    struct code_range loop = {at, at};
    if (!is_poll(code + at, between.end - at))
        return loop;
    for (uint32_t jump = at; jump < between.end; jump++) {
        int32_t distance = 0;
        uint32_t size = read_jump(code + jump, between.end - jump, &distance);
        int64_t target = (int64_t)jump + size + distance;
        if (size && target >= between.start && target <= at)
            loop = (struct code_range){target < loop.start ? (uint32_t)target : loop.start,
                                       jump + size};
    }
    return loop;
}
