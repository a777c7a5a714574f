/* What the fuzz targets share. Each is linked with libFuzzer, or with replay.c. */
#ifndef TESTS_FUZZ_HARNESS_H
#define TESTS_FUZZ_HARNESS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "cli/command.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);

/* A broken promise is a finding, like a crash. */
#define REQUIRE(promise) ((promise) ? (void)0 : harness_fail(__FILE__, __LINE__, #promise))
_Noreturn void harness_fail(const char *file, int line, const char *promise);

/* Makes the working directory an empty, private one, which is removed at exit. */
void harness_begin(void);
void harness_write_file(const char *name, const void *bytes, size_t size);
/* Of the working directory. */
size_t harness_count_files(void);

/* Runs a subcommand in this process. `line` starts with its name, and has no quoting. */
int harness_run(const struct command *command, const char *line);

#endif
