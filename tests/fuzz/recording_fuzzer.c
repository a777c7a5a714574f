/* The input is a recording. One that is accepted must keep its samples when it is written again. */
#include "perfdata/rewriter.h"
#include "tests/fuzz/contents.h"
#include "tests/fuzz/harness.h"

static void check_copy(struct scan *scan, bool as_pipe, struct warnings *warnings)
{
    struct contents contents = contents_of(scan);
    struct error error;
    struct output output;
    REQUIRE(output_create(&output, "copy.data", 0600, &error));
    struct output seen_as = output;
    seen_as.stream = as_pipe;
    struct rewriter rewriter;
    rewriter_begin(&rewriter, &scan->recording, &seen_as, &(struct buffer){0}, warnings, &error);
    if (rewriter_finish(&rewriter) && output_commit(&output, &error))
        contents_require("copy.data", contents);
    else
        REQUIRE(as_pipe && strstr(error.message, "too many ids"));
    output_close(&output);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    harness_begin();
    harness_write_file("perf.data", bytes, size);
    struct scan scan;
    struct warnings warnings = {0};
    struct error error;
    if (scan_open(&scan, &(struct scan_options){.path = "perf.data"}, &warnings, &error)) {
        check_copy(&scan, false, &warnings);
        if (!scan.recording.is_pipe_format)
            check_copy(&scan, true, &warnings);
    } else {
        fprintf(stderr, "error: %s\n", error.message);
    }
    scan_close(&scan);
    warnings_free(&warnings);
    return 0;
}
