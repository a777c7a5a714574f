/*
 * A runtime that writes its dump through a large stdio buffer, as V8 and CPython do. Each argument
 * is a step: +NAME logs a function, *COUNT logs that many, and @NAME logs and runs one, always
 * at one address. The rest are in take_step().
 */
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "jitdump/layout.h"
#include "tests/record/count_down.h"

#define CODE_SIZE 64

static FILE *dump;
static char *real_code;

static void require(int condition)
{
    if (!condition)
        _exit(3);
}

static void open_dump(int with_fopen)
{
    char path[64];
    snprintf(path, sizeof path, "./jit-%d.dump", (int)getpid());
    dump =
        with_fopen ? fopen(path, "w+") : fdopen(open(path, O_CREAT | O_TRUNC | O_RDWR, 0666), "w+");
    require(dump && setvbuf(dump, NULL, _IOFBF, 1 << 20) == 0);
    require(mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fileno(dump), 0) != MAP_FAILED);
    struct jitdump_header header = {
        0x4A695444, 1, sizeof header, 62, 0, (uint32_t)getpid(), clock_now(CLOCK_MONOTONIC), 0};
    fwrite(&header, sizeof header, 1, dump);
}

/* `address` is 0 for code that never runs. */
static void log_function(const char *name, uint64_t address)
{
    static const char filler[CODE_SIZE] = {1};
    const char *code = address && address == (uintptr_t)real_code ? real_code : filler;
    static uint64_t index;
    index++;
    address = address ? address : 0x10000000 + CODE_SIZE * index;
    uint32_t size = (uint32_t)(56 + strlen(name) + 1 + CODE_SIZE);
    uint32_t prefix[] = {0, size};
    uint32_t ids[] = {(uint32_t)getpid(), (uint32_t)getpid()};
    uint64_t place[] = {address, address, CODE_SIZE, index};
    uint64_t time = clock_now(CLOCK_MONOTONIC);
    require(fwrite(prefix, sizeof prefix, 1, dump) && fwrite(&time, sizeof time, 1, dump) &&
            fwrite(ids, sizeof ids, 1, dump) && fwrite(place, sizeof place, 1, dump) &&
            fwrite(name, strlen(name) + 1, 1, dump) && fwrite(code, CODE_SIZE, 1, dump));
}

static void run_function(const char *name)
{
    if (!real_code)
        real_code =
            mmap(NULL, 1, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    count_down_put(real_code);
    log_function(name, (uintptr_t)real_code);
    count_down_run(real_code);
}

/* The child takes the next step and ends, and then the parent goes on after it. */
static char **take_step(char **step)
{
    int status;
    if (strcmp(*step, "open") == 0 || strcmp(*step, "fopen") == 0) {
        open_dump(**step == 'f');
    } else if (**step == '+') {
        log_function(*step + 1, 0);
    } else if (**step == '@') {
        run_function(*step + 1);
    } else if (**step == '*') {
        for (long left = strtol(*step + 1, NULL, 10); left; left--)
            log_function("filler", real_code ? (uintptr_t)real_code + CODE_SIZE : 0);
    } else if (strcmp(*step, "close") == 0) {
        require(fclose(dump) == 0);
    } else if (strcmp(*step, "kill") == 0) {
        raise(SIGKILL);
    } else if (strcmp(*step, "_exit") == 0) {
        _exit(0);
    } else if (strcmp(*step, "exec") == 0) {
        require(execv("/proc/self/exe", step) == 0);
    } else if (strcmp(*step, "fork") == 0) {
        if (fork() == 0) {
            step[2] = NULL;
            return step + 1;
        }
        require(wait(&status) > 0 && status == 0);
        step++;
    } else if (strcmp(*step, "reuse") == 0) {
        require(dup2(open("own", O_CREAT | O_RDWR, 0600), fileno(dump)) >= 0);
    } else if (strcmp(*step, "daemon") == 0) {
        closefrom(3);
    } else if (strcmp(*step, "forbid-opening") == 0) {
        require(setrlimit(RLIMIT_NOFILE, &(struct rlimit){0}) == 0);
    } else if (strcmp(*step, "limit") == 0) {
        require(setrlimit(RLIMIT_FSIZE, &(struct rlimit){100000, 100000}) == 0);
    } else {
        require(strcmp(*step, "nobody") == 0 && setuid(65534) == 0);
    }
    return step + 1;
}

int main(int count, char **words)
{
    for (char **step = words + (count > 0); *step;)
        step = take_step(step);
    return 0;
}
