/* The input is the steps of a seccomp filter, which the kernel has yet to check. */
#include <stdlib.h>
#include <string.h>

#include "libjitsampler/preload/filters.h"
#include "tests/fuzz/harness.h"

#define RETURN 0x06
#define ALLOWS 0x7fffu

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    unsigned short count = (unsigned short)(size / sizeof(struct filter_step));
    struct filter_step *steps = count ? malloc(count * sizeof *steps) : NULL;
    if (!steps)
        return 0;
    memcpy(steps, bytes, count * sizeof *steps);
    bool can_allow = false;
    for (size_t i = 0; i < count; i++)
        can_allow |= steps[i].code == RETURN && steps[i].operand >> 16 == ALLOWS;
    REQUIRE(!filter_is_mild(&(struct filter){count, steps}) || can_allow);
    free(steps);
    return 0;
}
