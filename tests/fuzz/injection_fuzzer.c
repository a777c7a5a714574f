/*
 * The input is a byte of choices and then files, with SEPARATOR between them: a recording, known by
 * its magic, and dumps, which become jit-1.dump, jit-2.dump and so on.
 */
#include <stdio.h>

#include "cli/commands.h"
#include "record/raw/unhooked_calls.h"
#include "tests/fuzz/contents.h"
#include "tests/fuzz/harness.h"

#define SEPARATOR "\n-next-\n"

enum {
    CHOICE_ALL = 1 << 0,
    CHOICE_PER_FUNCTION = 1 << 1,
    CHOICE_JSON = 1 << 2,
    CHOICE_GIVEN_DUMP = 1 << 3,
    CHOICE_CHECK = 1 << 4,
    CHOICE_AGAIN = 1 << 5,
    CHOICE_REPORT = 1 << 6,
    CHOICE_UNWIND = 1 << 7,

    MOST_FILES = 4,
};

static void write_files(struct cursor rest)
{
    for (unsigned files = 0, dumps = 0; rest.left && files < MOST_FILES; files++) {
        const uint8_t *end = memmem(rest.next, rest.left, SEPARATOR, strlen(SEPARATOR));
        struct cursor file = cursor_slice(&rest, end ? (size_t)(end - rest.next) : rest.left, 1);
        cursor_take(&rest, strlen(SEPARATOR));
        struct cursor start = file;
        uint64_t magic = cursor_u64(&start);
        char name[32] = "perf.data";
        if (magic != PERFDATA_MAGIC && magic != __builtin_bswap64(PERFDATA_MAGIC))
            snprintf(name, sizeof name, "jit-%u.dump", ++dumps);
        harness_write_file(name, file.next, file.left);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct cursor input = cursor_over(bytes, size, false);
    uint8_t choices = cursor_u8(&input);
    harness_begin();
    write_files(input);
    size_t files = harness_count_files();
    char line[128];
    snprintf(line, sizeof line, "inject -v%s%s%s%s", choices & CHOICE_ALL ? " --all" : "",
             choices & CHOICE_PER_FUNCTION ? " --images function" : "",
             choices & CHOICE_JSON ? " --json" : "",
             choices & CHOICE_GIVEN_DUMP ? " --dump 1=jit-1.dump" : "");
    if (harness_run(&inject_command, line) == STATUS_FAILED) {
        REQUIRE(harness_count_files() == files);
        return 0;
    }
    contents_require("perf.jit.data", contents_of_file("perf.data"));
    if (choices & CHOICE_CHECK) {
        REQUIRE(harness_run(&check_command, "check perf.data") != STATUS_FAILED);
        REQUIRE(harness_run(&check_command, "check --json perf.jit.data") != STATUS_FAILED);
    }
    if (choices & CHOICE_REPORT) {
        harness_run(&report_command, "report -i perf.data --folded --pprof pprof");
        harness_run(&report_command, choices & CHOICE_JSON ? "report --json --lines-of f"
                                                           : "report --flamegraph flames");
    }
    if (choices & CHOICE_UNWIND &&
        harness_run(&inject_command, "inject --unwind -o unwound") != STATUS_FAILED)
        harness_run(&report_command, "report -i unwound --folded");
    if (choices & CHOICE_AGAIN)
        REQUIRE(harness_run(&inject_command, "inject -i perf.jit.data -o again") != STATUS_FAILED);
    struct error error;
    if (choices & CHOICE_UNWIND && unhooked_calls_mark("perf.data", &error))
        REQUIRE(harness_run(&inject_command, "inject -o marked") != STATUS_FAILED);
    return 0;
}
