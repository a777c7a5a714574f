/* The input is a dump, which is read as V8's: its lines are repaired, and its calls recovered. */
#include "base/memory.h"
#include "tests/fuzz/functions.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < sizeof(struct jitdump_header))
        return 0;
    struct jitdump_header *header = memory_copy(bytes, size);
    header->pad = V8_HEADER_PAD;
    harness_begin();
    harness_write_file("jit-1.dump", header, size);
    free(header);
    struct error error;
    struct dump *dump =
        dump_open("jit-1.dump", &(struct dump_options){.line_bias = LINE_BIAS_DETECT}, &error);
    if (dump) {
        functions_require_sound(dump);
        dump_close(dump);
    }
    return 0;
}
