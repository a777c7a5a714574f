/* The input is a recording that perf is still writing, which `record` reads to choose its stacks.
 */
#include "perfdata/growing.h"
#include "record/frameless_code.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    harness_begin();
    harness_write_file("perf.data", bytes, size);
    struct growing *growing = growing_open("perf.data");
    struct frameless_code code = {0};
    uint64_t samples = 0;
    for (struct record record; growing_next(growing, &record);) {
        REQUIRE(record.body.left < record.size);
        samples += record.type == PERFDATA_SAMPLE;
        frameless_code_count(&code, &record);
    }
    REQUIRE(code.samples <= samples);
    frameless_code_free(&code);
    growing_close(growing);
    return 0;
}
