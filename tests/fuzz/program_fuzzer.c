/* The input is a program or a script, which `record` looks into and gives a build-id. */
#include <fcntl.h>
#include <unistd.h>

#include "native/native_file.h"
#include "native/own_build_id.h"
#include "record/launchers.h"
#include "tests/fuzz/harness.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    harness_begin();
    harness_write_file("a", bytes, size);
    REQUIRE(chmod("a", 0700) == 0 && setenv("PATH", ".", 1) == 0);
    runtime_behind((char *[]){(char *)"a", NULL});

    struct native_file file;
    if (!native_file_open(&file, "a"))
        return 0;
    struct build_id id = file.id;
    native_file_close(&file);
    int fd = open("a", O_RDWR | O_CLOEXEC);
    if (build_id_is_own(&id))
        own_build_id_add(fd, &id);
    close(fd);
    return 0;
}
