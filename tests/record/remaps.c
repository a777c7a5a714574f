/*
 * Runs logged code, then other code at the same address that it does not log, then logged code
 * again. It never says that the first has gone.
 *
 *     remaps unmap|map-over|protect-first|fork|keep|crowd|overflow
 *     remaps forbid-opening|forbid-early|forbid-later|forbid-files|have-small-table|have-no-table
 */
#include <stdbool.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "jitwriter.h"
#include "tests/record/count_down.h"

#define SIZE 65536
#define HALF_A_TABLE 16384 /* of the collector's notes */
#define ANONYMOUS (MAP_PRIVATE | MAP_ANONYMOUS)

static void run(jitwriter *writer, char *code, const char *name)
{
    REQUIRE(mprotect(code, SIZE, PROT_READ | PROT_WRITE) == 0);
    count_down_put(code);
    REQUIRE(!name || jitwriter_add(writer, name, code, sizeof count_down) == 0);
    REQUIRE(mprotect(code, SIZE, PROT_READ | PROT_EXEC) == 0);
    count_down_run(code);
}

/* More ranges than the collector lists, at most a few at a time. */
static void make_many_executable(void)
{
    const size_t count = 70000, step = 2 * (size_t)getpagesize();
    char *area = mmap(NULL, count * step, PROT_NONE, ANONYMOUS, -1, 0);
    for (char *page = area; page < area + count * step; page += step)
        REQUIRE(mprotect(page, 1, PROT_READ | PROT_EXEC) == 0 && munmap(page, step) == 0);
}

static void reuse_often(int times)
{
    char *page = mmap(NULL, 1, PROT_NONE, ANONYMOUS, -1, 0);
    for (int i = 0; i < times; i++)
        REQUIRE(mmap(page, 1, PROT_READ | PROT_EXEC, ANONYMOUS | MAP_FIXED, -1, 0) == page);
}

static void forbid_opening(void)
{
    REQUIRE(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0}) == 0);
}

static void limit_files(rlim_t size)
{
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){size, 1 << 20}) == 0);
}

int main(int argc, char **argv)
{
    jitwriter *writer;
    REQUIRE(argc == 2);
    const char *way = argv[1];
    bool is_limited = strcmp(way, "have-small-table") == 0 || strcmp(way, "have-no-table") == 0;
    if (is_limited)
        limit_files(strcmp(way, "have-no-table") == 0 ? 400 : 1 << 20);
    REQUIRE(jitwriter_open(&writer, NULL) == 0);
    if (is_limited)
        limit_files(1 << 20);
    if (strcmp(way, "forbid-early") == 0 || is_limited)
        forbid_opening();
    char *code = mmap(NULL, SIZE, PROT_NONE, ANONYMOUS, -1, 0);
    if (strcmp(way, "crowd") == 0)
        make_many_executable();
    run(writer, code, "first");
    if (strcmp(way, "protect-first") == 0)
        REQUIRE(mprotect(code, SIZE, PROT_READ) == 0);
    if (strcmp(way, "map-over") != 0 && strcmp(way, "keep") != 0)
        REQUIRE(munmap(code, SIZE) == 0);
    if (strcmp(way, "keep") != 0)
        REQUIRE(mmap(code, SIZE, PROT_NONE, ANONYMOUS | MAP_FIXED, -1, 0) == code);
    if (strcmp(way, "fork") == 0 && fork() > 0)
        return wait(NULL) < 0;
    if (strcmp(way, "forbid-opening") == 0)
        forbid_opening();
    if (strcmp(way, "forbid-files") == 0) {
        limit_files(0);
        reuse_often(2 * HALF_A_TABLE + 9);
        return 0;
    }
    if (strcmp(way, "overflow") == 0 || strcmp(way, "forbid-later") == 0)
        reuse_often(2 * HALF_A_TABLE + 9);
    if (strcmp(way, "forbid-later") == 0)
        forbid_opening();
    run(writer, code, NULL);
    run(writer, code, "last");
    return jitwriter_close(writer);
}
