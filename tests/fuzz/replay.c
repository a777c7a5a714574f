/* Runs a fuzz target without libFuzzer. Usage: NAME_replay [--every-prefix] /PATH... */
#include <stdio.h>
#include <string.h>

#include "base/files/input.h"
#include "tests/fuzz/harness.h"

static void replay(const char *path, bool every_prefix)
{
    struct input input;
    struct error error;
    REQUIRE(input_open(&input, path, INPUT_ANY_OWNER, &error));
    size_t size = (size_t)input.size;
    uint8_t *bytes = memory_resize(NULL, size, 1);
    REQUIRE(input_read(input.fd, path, 0, bytes, size, &error));
    input_close(&input);
    for (size_t length = every_prefix ? 0 : size; length <= size; length++) {
        fprintf(stderr, "replaying %zu bytes of %s\n", length, path);
        uint8_t *exact = memory_copy(bytes, length);
        LLVMFuzzerTestOneInput(exact, length);
        free(exact);
    }
    free(bytes);
}

int main(int argc, char **argv)
{
    bool every_prefix = argc > 1 && strcmp(argv[1], "--every-prefix") == 0;
    for (int i = 1 + every_prefix; i < argc; i++)
        replay(argv[i], every_prefix);
    return 0;
}
