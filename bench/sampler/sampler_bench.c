/*
 * How much sampling slows a thread, and how closely a requested rate is met.
 *     sampler_bench DIRECTORY [ROUNDS]
 *
 * The same work is timed with and without sampling, in alternating rounds, with stacks 20 frames
 * deep going to a file. The kernel's own sampling, as `perf record -g` sets it up, is the peer.
 */
#include <linux/perf_event.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "libjitsampler/jitsampler.h"

#define DEPTH 20
#define STEPS_PER_ROUND 50000000u
#define MAX_ROUNDS 1001
#define PERF_BUFFER_PAGES 64
#define MOST_SLOWDOWN 1.5    /* percent, at 1 kHz */
#define MOST_RATE_ERROR 10.0 /* percent, at 10 kHz */

static double seconds(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* NOLINTNEXTLINE(misc-no-recursion) */
__attribute__((noinline)) static uint64_t work(unsigned depth, uint64_t value)
{
    if (depth)
        value = work(depth - 1, value);
    for (unsigned i = 0; !depth && i < STEPS_PER_ROUND; i++) {
        value = value * value + 1;
        __asm__ volatile("" : "+r"(value));
    }
    __asm__ volatile("" : "+r"(value));
    return value;
}

struct source {
    jitsampler *sampler;
    int perf_fd;
    uint64_t period;
};

struct timing {
    double elapsed;
    double cpu; /* of the whole process */
};

static struct timing time_work(const struct source *source, bool sampled)
{
    if (source->sampler)
        jitsampler_set_period(source->sampler, sampled ? source->period : JITSAMPLER_ON_DEMAND);
    else
        ioctl(source->perf_fd, sampled ? PERF_EVENT_IOC_ENABLE : PERF_EVENT_IOC_DISABLE, 0);
    struct timing start = {seconds(CLOCK_MONOTONIC), seconds(CLOCK_PROCESS_CPUTIME_ID)};
    work(DEPTH, 3);
    return (struct timing){seconds(CLOCK_MONOTONIC) - start.elapsed,
                           seconds(CLOCK_PROCESS_CPUTIME_ID) - start.cpu};
}

static int compare(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(double *values, size_t count)
{
    qsort(values, count, sizeof *values, compare);
    return values[count / 2];
}

struct result {
    double slowdown;  /* percent */
    double extra_cpu; /* percent */
    double rate;      /* samples a second; 0 if not counted */
};

static uint64_t samples_so_far(const struct source *source)
{
    struct jitsampler_counts counts = {.struct_size = sizeof counts};
    jitsampler_get_counts(source->sampler, &counts);
    return counts.samples;
}

static struct result measure(const struct source *source, size_t rounds)
{
    static double slowdowns[MAX_ROUNDS], extra_cpu[MAX_ROUNDS], rates[MAX_ROUNDS];
    for (size_t i = 0; i < rounds; i++) {
        struct timing plain = time_work(source, false);
        uint64_t before = samples_so_far(source);
        struct timing sampled = time_work(source, true);
        rates[i] = (double)(samples_so_far(source) - before) / sampled.elapsed;
        slowdowns[i] = 100 * (sampled.elapsed / plain.elapsed - 1);
        extra_cpu[i] = 100 * (sampled.cpu / plain.cpu - 1);
    }
    return (struct result){median(slowdowns, rounds), median(extra_cpu, rounds),
                           median(rates, rounds)};
}

static volatile unsigned samples_seen;

static void count_sample(void *data, const struct jitsampler_sample *sample)
{
    (void)data, (void)sample;
    samples_seen++;
}

/*
 * Microseconds for which a sample keeps the thread from watching the clock. The lower quartile
 * leaves out most of the times that it lost its CPU to another program as well.
 */
static double measure_stall(size_t count)
{
    static double stalls[MAX_ROUNDS];
    double earlier = seconds(CLOCK_MONOTONIC);
    double before = earlier;
    unsigned seen = samples_seen;
    for (size_t found = 0; found < count;) {
        unsigned now_seen = samples_seen;
        double now = seconds(CLOCK_MONOTONIC);
        if (now_seen != seen)
            stalls[found++] = 1e6 * (now - earlier);
        seen = now_seen;
        earlier = before;
        before = now;
    }
    qsort(stalls, count, sizeof *stalls, compare);
    return stalls[count / 4];
}

static struct result measure_sampler(const char *name, unsigned frequency, uint32_t flags,
                                     size_t rounds)
{
    struct source source = {.period = 1000000000 / frequency};
    struct jitsampler_options options = {
        .struct_size = sizeof options, .path = "sampler-bench.data", .flags = flags};
    if (jitsampler_start(&source.sampler, &options) != 0) {
        fprintf(stderr, "cannot sample: %s\n", jitsampler_error());
        exit(2);
    }
    struct result result = measure(&source, rounds);
    double stall = measure_stall(frequency < MAX_ROUNDS ? frequency : MAX_ROUNDS);
    jitsampler_stop(source.sampler, NULL);
    unlink(options.path);
    printf("%-24s%9u%10.0f%9.2f%%%11.2f%%%11.1f\n", name, frequency, result.rate, result.slowdown,
           result.extra_cpu, stall);
    return result;
}

/* A buffer that cannot be written by its reader is overwritten, so none is needed. */
static void measure_kernel(unsigned frequency, size_t rounds)
{
    struct perf_event_attr attr = {
        .type = PERF_TYPE_SOFTWARE,
        .size = sizeof attr,
        .config = PERF_COUNT_SW_CPU_CLOCK,
        .sample_period = 1000000000 / frequency,
        .sample_type = PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CALLCHAIN,
        .disabled = 1,
        .exclude_kernel = 1,
    };
    size_t size = (1 + PERF_BUFFER_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    struct source source = {.perf_fd = (int)syscall(SYS_perf_event_open, &attr, 0, -1, -1, 0)};
    void *buffer = mmap(NULL, size, PROT_READ, MAP_SHARED, source.perf_fd, 0);
    if (buffer == MAP_FAILED) {
        printf("%-24s%9u  not allowed here\n", "perf, cpu-clock", frequency);
    } else {
        printf("%-24s%9u%10s%9.2f%%\n", "perf, cpu-clock", frequency, "",
               measure(&source, rounds).slowdown);
        munmap(buffer, size);
    }
    if (source.perf_fd >= 0)
        close(source.perf_fd);
}

static void verdict(const char *goal, double value, double most)
{
    printf("%s: %.2f%%, at most %.1f%%: %s\n", goal, value, most, value <= most ? "met" : "MISSED");
}

int main(int argc, char **argv)
{
    size_t rounds = argc > 2 ? strtoul(argv[2], NULL, 10) : 31;
    struct jitsampler_thread_options options = {sizeof options, .on_sample = count_sample};
    jitsampler_thread *thread;
    if (argc < 2 || chdir(argv[1]) != 0 || rounds < 1 || rounds > MAX_ROUNDS ||
        jitsampler_register_thread(&thread, &options) != 0) {
        fprintf(stderr, "usage: sampler_bench DIRECTORY [ROUNDS]\n");
        return 2;
    }
    double load = 0;
    getloadavg(&load, 1);
    printf("Medians of %zu rounds. They mean little on a busy machine: the load is %.1f.\n", rounds,
           load);
    printf("%-24s%9s%10s%10s%12s%11s\n", "", "Asked, Hz", "Got, Hz", "Slowdown", "Total CPU",
           "Stall, us");
    struct result cpu = measure_sampler("sampler, CPU time", 1000, 0, rounds);
    struct result wall =
        measure_sampler("sampler, wall clock", 1000, JITSAMPLER_WALL_CLOCK, rounds);
    measure_kernel(1000, rounds);
    measure_sampler("sampler, CPU time", 100, 0, rounds);
    struct result fast =
        measure_sampler("sampler, wall clock", 10000, JITSAMPLER_WALL_CLOCK, rounds);
    measure_kernel(10000, rounds);

    verdict("Slowdown at 1 kHz, CPU time", cpu.slowdown, MOST_SLOWDOWN);
    verdict("Slowdown at 1 kHz, wall clock", wall.slowdown, MOST_SLOWDOWN);
    double error = fast.rate / 100 - 100;
    verdict("Error of a 10 kHz rate, wall clock", error < 0 ? -error : error, MOST_RATE_ERROR);
    return 0;
}
