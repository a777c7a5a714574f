/*
 * What logging a function costs, beside the two ways in which runtimes do it themselves.
 *
 * A run logs 100,000 records of 352 bytes, with the open, the file's growth and the close. The
 * figure is the process's CPU time for a record. Each round runs every way once, in a rotating
 * order; a ratio is the median of the rounds' ratios.
 */
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>
#include <unistd.h>

#include "jitdump/layout.h"
#include "libjitwriter/jitwriter.h"

#define RECORDS 100000
#define ROUNDS 21
#define MAX_THREADS 2
#define CALLS_WHILE_OFF 10000000

static const char name[40] = "JS:*hotMultiply /srv/app/hot.js:1003:21";
static const char code[256] = "code";

static char path[PATH_MAX];
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static uint64_t code_index;
static int descriptor;
static FILE *stream;
static jitwriter *writer;

static void must(bool worked, const char *action)
{
    if (worked)
        return;
    fprintf(stderr, "cannot %s: %s\n", action,
            *jitwriter_error() ? jitwriter_error() : strerror(errno));
    exit(2);
}

static uint64_t nanoseconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (uint64_t)now.tv_sec * 1000000000u + (uint64_t)now.tv_nsec;
}

/* The peers are spared the system calls for the process and thread ids, which V8 does make. */
static struct jitdump_load next_load(void)
{
    return (struct jitdump_load){
        .record = {JITDUMP_ID_LOAD, sizeof(struct jitdump_load) + sizeof name + sizeof code,
                   nanoseconds(CLOCK_MONOTONIC)},
        .vma = (uintptr_t)code,
        .code_address = (uintptr_t)code,
        .code_size = sizeof code,
        .code_index = ++code_index,
    };
}

static void open_plain(void)
{
    snprintf(path, sizeof path, "writer-cost.dump");
    descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC, 0600);
    must(descriptor >= 0, "create a file");
}

static void add_with_writev(void)
{
    pthread_mutex_lock(&mutex);
    struct jitdump_load load = next_load();
    struct iovec parts[] = {
        {&load, sizeof load}, {(void *)name, sizeof name}, {(void *)code, sizeof code}};
    must(writev(descriptor, parts, 3) == load.record.size, "write");
    pthread_mutex_unlock(&mutex);
}

static void close_plain(void)
{
    must(close(descriptor) == 0, "close");
}

static void open_stream(void)
{
    static char buffer[4096];
    open_plain();
    stream = fdopen(descriptor, "w");
    must(stream && setvbuf(stream, buffer, _IOFBF, sizeof buffer) == 0, "open a stream");
}

static void add_to_stream(void)
{
    pthread_mutex_lock(&mutex);
    struct jitdump_load load = next_load();
    must(fwrite(&load, sizeof load, 1, stream) && fwrite(name, sizeof name, 1, stream) &&
             fwrite(code, sizeof code, 1, stream),
         "write");
    pthread_mutex_unlock(&mutex);
}

static void close_stream(void)
{
    must(fclose(stream) == 0, "close");
}

static void open_writer(uint32_t mode)
{
    struct jitwriter_options options = {sizeof options, .directory = ".", .mode = mode};
    must(jitwriter_open(&writer, &options) == 0, "open a writer");
    snprintf(path, sizeof path, "%s", jitwriter_path(writer));
}

static void open_append(void)
{
    open_writer(JITWRITER_MODE_APPEND);
}

static void open_mapped(void)
{
    open_writer(JITWRITER_MODE_MAPPED);
}

static void add_to_writer(void)
{
    must(jitwriter_add(writer, name, code, sizeof code) == 0, "add");
}

static void close_writer(void)
{
    must(jitwriter_close(writer) == 0, "close");
}

enum {
    WRITEV,
    STDIO,
    APPEND,
    MAPPED,
    WAYS
};

static const struct way {
    const char *title;
    void (*open)(void), (*add)(void), (*close)(void);
} ways[WAYS] = {
    [WRITEV] = {"mutex + writev", open_plain, add_with_writev, close_plain},
    [STDIO] = {"4 KiB stdio", open_stream, add_to_stream, close_stream},
    [APPEND] = {"append", open_append, add_to_writer, close_writer},
    [MAPPED] = {"mapped", open_mapped, add_to_writer, close_writer},
};

struct share {
    const struct way *way;
    int records;
};

static void *add_share(void *argument)
{
    const struct share *share = argument;
    for (int i = 0; i < share->records; i++)
        share->way->add();
    return NULL;
}

/* Each thread has its own CPU, if there are enough, so that they really contend. */
static pthread_t start_pinned(int number, struct share *share)
{
    cpu_set_t allowed, one;
    must(sched_getaffinity(0, sizeof allowed, &allowed) == 0, "list the CPUs");
    size_t cpu = 0;
    for (int skip = number % CPU_COUNT(&allowed); !CPU_ISSET(cpu, &allowed) || skip-- > 0;)
        cpu++;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    pthread_attr_t attributes;
    pthread_t thread;
    pthread_attr_init(&attributes);
    pthread_attr_setaffinity_np(&attributes, sizeof one, &one);
    must(pthread_create(&thread, &attributes, add_share, share) == 0, "start a thread");
    pthread_attr_destroy(&attributes);
    return thread;
}

static double time_run(const struct way *way, int thread_count)
{
    pthread_t threads[MAX_THREADS];
    struct share share = {way, RECORDS / thread_count};
    uint64_t start = nanoseconds(CLOCK_PROCESS_CPUTIME_ID);
    way->open();
    for (int i = 0; i < thread_count; i++)
        threads[i] = start_pinned(i, &share);
    for (int i = 0; i < thread_count; i++)
        pthread_join(threads[i], NULL);
    way->close();
    double cost = (double)(nanoseconds(CLOCK_PROCESS_CPUTIME_ID) - start) / RECORDS;

    must(unlink(path) == 0, "remove the dump");
    char *slash = strrchr(path, '/');
    if (slash) {
        *slash = '\0';
        must(rmdir(path) == 0, "remove the dump's directory");
    }
    return cost;
}

static int compare_numbers(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

/* Of the values, or of their ratios to `divisors`. */
static double median(const double *values, const double *divisors)
{
    double sorted[ROUNDS];
    for (int i = 0; i < ROUNDS; i++)
        sorted[i] = values[i] / (divisors ? divisors[i] : 1);
    qsort(sorted, ROUNDS, sizeof sorted[0], compare_numbers);
    return sorted[ROUNDS / 2];
}

static void judge(const char *title, double value, double target)
{
    printf("  %-24s %7.2f   target %.2f: %s\n", title, value, target,
           value <= target ? "met" : "MISSED");
}

static void compare_ways(int thread_count)
{
    double costs[WAYS][ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        for (int i = 0; i < WAYS; i++)
            costs[(round + i) % WAYS][round] = time_run(&ways[(round + i) % WAYS], thread_count);
    }
    printf("%d thread%s\n", thread_count, thread_count == 1 ? "" : "s");
    for (int i = 0; i < WAYS; i++)
        printf("  %-24s %7.0f ns a record\n", ways[i].title, median(costs[i], NULL));
    judge("mapped / writev", median(costs[MAPPED], costs[WRITEV]), 0.33);
    judge("mapped / stdio", median(costs[MAPPED], costs[STDIO]), 1);
    judge("append / writev", median(costs[APPEND], costs[WRITEV]), 1.5);
}

static double time_each_call(uint64_t *start)
{
    uint64_t before = *start;
    *start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
    return (double)(*start - before) / CALLS_WHILE_OFF;
}

static void time_switched_off(void)
{
    struct jitwriter_options options = {sizeof options, .flags = JITWRITER_IF_ENABLED};
    const struct jitwriter_function function = {sizeof function, .name = name, .code = code,
                                                .size = sizeof code};
    unsetenv("JITWRITER_ENABLE");
    must(jitwriter_open(&writer, &options) == 0 && !writer, "open a writer that is off");

    /* Volatile, so that the test stays inside the loops. */
    jitwriter *volatile off = writer;
    double simple[ROUNDS], full[ROUNDS], exported[ROUNDS];
    for (int round = 0; round < ROUNDS; round++) {
        uint64_t id, start = nanoseconds(CLOCK_THREAD_CPUTIME_ID);
        for (int i = 0; i < CALLS_WHILE_OFF; i++)
            jitwriter_add(off, name, code, sizeof code);
        simple[round] = time_each_call(&start);
        for (int i = 0; i < CALLS_WHILE_OFF; i++)
            jitwriter_add_function(off, &function, &id);
        full[round] = time_each_call(&start);
        for (int i = 0; i < CALLS_WHILE_OFF; i++)
            (jitwriter_add)(off, name, code, sizeof code);
        exported[round] = time_each_call(&start);
    }
    puts("switched off, in ns a call");
    printf("  %-24s %7.2f\n", "without the header", median(exported, NULL));
    judge("jitwriter_add", median(simple, NULL), 2);
    judge("jitwriter_add_function", median(full, NULL), 2);
}

int main(int argc, char **argv)
{
    must(argc < 2 || chdir(argv[1]) == 0, "enter the directory");
    for (int thread_count = 1; thread_count <= MAX_THREADS; thread_count++)
        compare_ways(thread_count);
    time_switched_off();
    return 0;
}
