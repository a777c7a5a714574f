/* What the writer's test programs need on every platform. Check is not there on most of them. */
#ifndef TESTS_WRITER_HOST_H
#define TESTS_WRITER_HOST_H

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "libjitwriter/jitwriter.h"

#define COUNT(array) (sizeof(array) / sizeof((array)[0]))
#define CHECK(condition) check_that(condition, #condition, __LINE__)
#define CHECK_OK(call) CHECK((call) == 0)
/* The call fails with this errno value, and a message that holds `words`. */
#define CHECK_FAILS(call, code, words) CHECK((call) == -(code) && strstr(jitwriter_error(), words))

static inline void check_that(int holds, const char *text, int line)
{
    if (holds)
        return;
    fprintf(stderr, "line %d: %s does not hold; last error: %s\n", line, text, jitwriter_error());
    fflush(NULL);
    _Exit(1);
}

struct scenario {
    const char *name;
    void (*run)(void);
};

static inline int run_scenario(const struct scenario *scenarios, size_t count, const char *name)
{
    size_t i = 0;
    while (i < count && name && strcmp(scenarios[i].name, name) != 0)
        i++;
    CHECK(name && i < count);
    scenarios[i].run();
    return 0;
}

/* A function called `name`, with any further fields. */
#define FUNCTION(name_, code_, size_, ...)                                                         \
    (&(struct jitwriter_function){.struct_size = sizeof(struct jitwriter_function),                \
                                  .name = (name_),                                                 \
                                  .code = (code_),                                                 \
                                  .size = (size_),                                                 \
                                  __VA_ARGS__})
#define OPTIONS(...)                                                                               \
    (&(struct jitwriter_options){.struct_size = sizeof(struct jitwriter_options), __VA_ARGS__})
#define AT(address) ((const void *)(uintptr_t)(address))

static inline jitwriter *open_writer(const struct jitwriter_options *options)
{
    jitwriter *writer;
    CHECK(jitwriter_open(&writer, options) == 0 && writer);
    return writer;
}

/* Logs `size` bytes, each the first letter of the name, as running at `address`. */
static inline int add_named(jitwriter *writer, const char *name, uintptr_t address, size_t size,
                            uint64_t *id)
{
    static char letters[128][1024];
    char *bytes = size <= sizeof letters[0] ? letters[*name & 0x7f] : NULL;
    CHECK(bytes != NULL);
    memset(bytes, *name, size);
    return jitwriter_add_function(writer, FUNCTION(name, AT(address), size, .read_from = bytes),
                                  id);
}

/* Runs `work` on `count` threads, giving each its number, and returns at once. */
void start_threads(void (*work)(unsigned number), unsigned count);
void join_threads(void);
void sleep_microseconds(unsigned microseconds);
_Noreturn void kill_this_process(void);
/* `size` bytes, a multiple of 64 KiB, that can be read, and after them some that cannot. */
char *map_before_hole(size_t size);
/* Memory that is a new file of zeros, and outlasts a kill. */
void *map_new_file(const char *path, size_t size);

#endif
