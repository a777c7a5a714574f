#include "agents/collector/python_map.h"

#include <errno.h>
#include <jitwriter.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agents/collector/run.h"
#include "jitdump/layout.h"

#define NAME_START " " JITDUMP_PYTHON_PREFIX

static atomic_bool is_expected;
static jitwriter *_Atomic writers[2]; /* in the run's own folder, and in that for guests */

void python_map_expect(void)
{
    is_expected = true;
}

/* After a change of user, the first dump could be neither reopened nor made for a child. */
jitwriter *python_map_writer(void)
{
    struct jitwriter_options options = {.struct_size = sizeof options, .directory = run_folder()};
    bool is_guest = options.directory != run_own_folder();
    jitwriter *none = NULL, *opened;
    if (!writers[is_guest] && options.directory && jitwriter_open(&opened, &options) == 0 &&
        !atomic_compare_exchange_strong(&writers[is_guest], &none, opened))
        jitwriter_close(opened);
    return writers[is_guest] ? writers[is_guest] : writers[!is_guest];
}

static void log_trampoline(const char *name, const char *code, size_t size)
{
    /* sub rsp, 8; call rcx; add rsp, 8; ret. The other forms keep a frame pointer. */
    static const char form[] = "\x48\x83\xec\x08\xff\xd1\x48\x83\xc4\x08\xc3";
    const char *start = memmem(code, size, form, strlen(form));
    if (!start)
        return;
    const struct jitwriter_unwind_step steps[] = {
        {.offset = (uint32_t)(start - code) + 4, .kind = JITWRITER_STEP_GROW, .amount = 8},
        {.offset = (uint32_t)(start - code) + 10, .kind = JITWRITER_STEP_FRAME_GONE},
    };
    struct jitwriter_function function = {.struct_size = sizeof function,
                                          .name = name,
                                          .code = code,
                                          .size = size,
                                          .unwind_steps = steps,
                                          .unwind_step_count = sizeof steps / sizeof *steps};
    jitwriter_add_function(python_map_writer(), &function, NULL);
}

/* Python flushes each line by itself. */
static ssize_t write_line(void *cookie, const char *bytes, size_t size)
{
    int before = errno;
    char *line = size && bytes[size - 1] == '\n' ? strndup(bytes, size - 1) : NULL;
    if (line) {
        char *rest;
        uintptr_t code = strtoul(line, &rest, 16);
        size_t code_size = strtoul(rest, &rest, 16);
        if (strncmp(rest, NAME_START, strlen(NAME_START)) == 0)
            log_trampoline(rest + 1, (const char *)code, code_size);
    }
    free(line);
    errno = before;
    return write((int)(intptr_t)cookie, bytes, size);
}

static int close_map(void *cookie)
{
    return close((int)(intptr_t)cookie);
}

FILE *python_map_stream(int fd)
{
    if (!is_expected)
        return NULL;
    char path[32];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", (int)getpid());
    struct stat map;
    struct stat file;
    if (stat(path, &map) != 0 || fstat(fd, &file) != 0 || map.st_dev != file.st_dev ||
        map.st_ino != file.st_ino)
        return NULL;
    return fopencookie((void *)(intptr_t)fd, "a",
                       (cookie_io_functions_t){.write = write_line, .close = close_map});
}
