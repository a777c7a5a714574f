/* The input is a dump, plain or compressed. Every command that reads one gets it. */
#include "cli/commands.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    harness_begin();
    harness_write_file("jit-1.dump", bytes, size);
    int status = harness_run(&check_command, "check jit-1.dump");
    if (status == STATUS_FAILED)
        return 0;
    /* What one command can read, all can. */
    REQUIRE(harness_run(&show_command,
                        size % 2 ? "show --json --lines --unwinding --bytes jit-1.dump"
                                 : "show --normalise --lines --unwinding jit-1.dump") == 0);
    REQUIRE(harness_run(&show_command, "show -q --address 1008 --time end jit-1.dump") <= 1);
    REQUIRE(harness_run(&stats_command,
                        size % 2 ? "stats --json jit-1.dump" : "stats -q jit-1.dump") == 0);
    REQUIRE(harness_run(&extract_command, "extract -q -o images jit-1.dump") == 0);
    return 0;
}
