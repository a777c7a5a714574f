/* The input is a function's machine code, which is searched for its frame, calls and loops. */
#include <elf.h>

#include "jitdump/v8_machine_code.h"
#include "tests/fuzz/harness.h"
#include "unwind/machine_code.h"

#define MOST_OFFSETS 64u

static void check_frame(struct cursor code, size_t offset, bool is_exact)
{
    struct frame_shape shape = code_frame_shape(code, offset, is_exact);
    REQUIRE(shape.saved_count <= SHAPE_MAX_SAVED);
    for (size_t i = 0; i < shape.saved_count; i++)
        REQUIRE(shape.saved[i].depth && shape.saved[i].depth <= shape.size);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    uint16_t machine = size % 4 ? EM_X86_64 : EM_AARCH64;
    const struct v8_machine_code v8 = {bytes, (uint32_t)size, machine};
    REQUIRE(!code_is_frameless_leaf(cursor_over(bytes, size, false)) ||
            !code_frame_shape(cursor_over(bytes, size, false), size - 1, false).has_frame_pointer);
    for (uint32_t offset = 0; offset < size; offset += size / MOST_OFFSETS + 1) {
        check_frame(cursor_over(bytes, size, false), offset, true);
        check_frame(cursor_over(bytes, size, false), offset + 1, false);
        code_ends_with_call(machine, cursor_over(bytes, offset, false));
        v8_follows_call(&v8, offset);
        REQUIRE(v8_loop_start(&v8, offset, v8.size) < size);
    }
    return 0;
}
