/* The input is the list of compilations that lies beside a run's images. */
#include "analysis/compilation_list.h"
#include "tests/fuzz/harness.h"

static bool add_name(void *context, const struct logged_compilation *compilation)
{
    *(size_t *)context += strlen(compilation->name) + 1;
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    harness_begin();
    harness_write_file(COMPILATION_LIST_NAME, bytes, size);
    size_t name_bytes = 0;
    struct error error;
    bool is_whole = compilation_list_read(COMPILATION_LIST_NAME, add_name, &name_bytes, &error);
    REQUIRE(is_whole ? name_bytes < size : !name_bytes);
    return 0;
}
