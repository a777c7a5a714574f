/* The input is the start of a loaded file, in which the sampler looks for a build-id. */
#include <string.h>

#include "libjitsampler/system.h"
#include "perfdata/layout.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    uint8_t id[PERFDATA_BUILD_ID_SIZE];
    size_t length = jsmp_read_build_id((uintptr_t)bytes, id);
    REQUIRE(length <= sizeof id && (!length || size < 4 || memcmp(bytes, "\177ELF", 4) == 0));
    return 0;
}
