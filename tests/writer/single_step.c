/*
 * Stops a writer after every instruction of its calls, which is everywhere that a kill could stop
 * it, and prints each new state of the dump: a letter for each record. 77: tracing is forbidden.
 */
#include <fcntl.h>
#include <signal.h>
#include <sys/ptrace.h>
#include <sys/wait.h>
#include <unistd.h>

#include "jitdump/layout.h"
#include "tests/writer/host.h"

static const char code[32768] = "not zeros";

static _Noreturn void write_while_traced(int path_pipe)
{
    static const struct jitwriter_line line = {0, 1, 0, "f"};
    static const struct jitwriter_inline_site site = {0, 1, "f", "g"};
    static const struct jitwriter_inline_range range = {0, 1, 1};
    jitwriter *writer = open_writer(OPTIONS(.mode = JITWRITER_MODE_MAPPED));
    dprintf(path_pipe, "%s", jitwriter_path(writer));
    /* These fill the first window, so that the file grows under the trace. */
    CHECK_OK(jitwriter_add(writer, "f", code, 32500));
    CHECK_OK(jitwriter_add(writer, "f", code, 32200));
    if (ptrace(PTRACE_TRACEME, 0, NULL, NULL) != 0)
        _exit(77);
    raise(SIGSTOP);
    for (size_t i = 0; i < 4; i++) {
        struct jitwriter_function *function = FUNCTION(
            "f", AT(i == 1 ? JITDUMP_EXTENSION_MAGIC : 0x1000), 101 + i, .read_from = code,
            .lines = &line, .line_count = i != 0, .inline_sites = &site,
            .inline_site_count = i == 3, .inline_ranges = &range, .inline_range_count = i == 3);
        CHECK_OK(jitwriter_add_function(writer, function, NULL));
    }
    _exit(0);
}

/* The state is the records' letters, and a hash of their bytes. Fillers are left out of both. */
static void read_state(int dump, char *state)
{
    static uint8_t bytes[1 << 18];
    size_t size = (size_t)pread(dump, bytes, sizeof bytes, 0);
    uint32_t hash = 0;
    struct jitdump_extension head;
    for (size_t offset = sizeof(struct jitdump_header); offset != size;
         offset += head.record.size) {
        CHECK(size - offset >= sizeof head);
        memcpy(&head, bytes + offset, sizeof head);
        CHECK(head.record.size >= sizeof head && head.record.size <= size - offset);
        if (head.record.id == JITDUMP_ID_EXTENSION && head.magic != JITDUMP_EXTENSION_MAGIC)
            continue;
        *state++ = "LMDCUX"[head.record.id <= JITDUMP_ID_UNWIND ? head.record.id : 5];
        for (size_t i = 0; i < head.record.size && i < 256; i++)
            hash = hash * 31 + bytes[offset + i];
    }
    sprintf(state, " %x %zu", (unsigned)hash, size);
}

int main(void)
{
    int ends[2], status;
    CHECK_OK(pipe(ends));
    pid_t child = fork();
    if (child == 0)
        write_while_traced(ends[1]);
    CHECK(waitpid(child, &status, 0) == child);

    char path[4096] = "", state[4096], last[4096] = "";
    CHECK(close(ends[1]) == 0 && read(ends[0], path, sizeof path - 1) > 0);
    int dump = open(path, O_RDONLY);
    while (WIFSTOPPED(status)) {
        read_state(dump, state);
        if (strcmp(state, last) != 0)
            puts(state);
        memcpy(last, state, sizeof last);
        CHECK(ptrace(PTRACE_SINGLESTEP, child, NULL, NULL) == 0 &&
              waitpid(child, &status, 0) == child);
    }
    return WIFEXITED(status) ? WEXITSTATUS(status) : 1;
}
