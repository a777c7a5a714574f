/*
 * Starts and stops samplers while other threads start, exit, fork, allocate and load a library.
 *     stress CYCLES LIBRARY
 */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#include "jitsampler.h"
#include "tests/sampler/spin.h"

/* The sanitizers' runtimes can be forked while another thread holds one of their locks. */
#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define CHILD_MAY_ALLOCATE false
#elif defined(__has_feature)
#define CHILD_MAY_ALLOCATE (!__has_feature(address_sanitizer) && !__has_feature(thread_sanitizer))
#else
#define CHILD_MAY_ALLOCATE true
#endif

static atomic_bool done;
static atomic_uint host_signals;
static const char *library;

static void on_host_signal(int number)
{
    (void)number;
    host_signals++;
}

static void *live_briefly(void *unregisters)
{
    jitsampler_thread *thread;
    REQUIRE(jitsampler_register_thread(&thread, NULL) == 0);
    for (volatile int i = 0; i < 5000; i++)
        continue;
    if (unregisters)
        REQUIRE(jitsampler_unregister_thread(thread) == 0);
    return NULL;
}

static void start_thread(unsigned long turn)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, live_briefly, turn % 2 ? &done : NULL) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
}

static void fork_child(unsigned long turn)
{
    pid_t child = fork();
    REQUIRE(child >= 0);
    if (child == 0) {
        struct jitsampler_options options = {sizeof options, .flags = JITSAMPLER_NO_FILE};
        jitsampler *sampler = NULL;
        struct sigaction action;
        sigaction(SIGPROF, NULL, &action);
        _exit(action.sa_handler != on_host_signal ||
              (CHILD_MAY_ALLOCATE && turn % 2 &&
               (jitsampler_start(&sampler, &options) || jitsampler_stop(sampler, NULL))));
    }
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void allocate(unsigned long turn)
{
    for (unsigned long i = 0; i < 100; i++) {
        void *volatile block = malloc(1 + (turn * 100 + i) * 7919 % 200000);
        free(block);
    }
}

static void load_library(unsigned long turn)
{
    (void)turn;
    void *handle = dlopen(library, RTLD_NOW);
    REQUIRE(handle && dlclose(handle) == 0);
}

struct chore {
    void (*run)(unsigned long turn);
    pthread_t thread;
    unsigned long turns;
};

static void *repeat(void *argument)
{
    struct chore *chore = argument;
    jitsampler_thread *thread;
    REQUIRE(jitsampler_register_thread(&thread, NULL) == 0);
    while (!done) {
        chore->run(chore->turns++);
        nanosleep(&(struct timespec){0, 500000}, NULL);
    }
    return NULL;
}

static uint64_t cycle(unsigned long turn, jitsampler_thread *self)
{
    struct jitsampler_options options = {
        .struct_size = sizeof options,
        .period = turn % 5 ? 200000 : MILLISECONDS(10),
        .flags = (turn % 2 ? JITSAMPLER_WALL_CLOCK : 0) | (turn % 3 ? JITSAMPLER_NO_FILE : 0),
        .buffer_size = 65536,
    };
    jitsampler *first;
    jitsampler *second = NULL;
    REQUIRE(jitsampler_start(&first, &options) == 0);
    options.flags = JITSAMPLER_NO_FILE | (turn % 8 ? JITSAMPLER_WALL_CLOCK : 0);
    REQUIRE(turn % 4 || jitsampler_start(&second, &options) == 0);
    REQUIRE(jitsampler_take_sample(first, self) == 0);
    for (uint64_t end = cpu_now() + 50000; cpu_now() < end;)
        continue;
    REQUIRE(jitsampler_set_period(second, 100000) == 0);
    struct jitsampler_counts counts = {.struct_size = sizeof counts};
    REQUIRE(jitsampler_stop(first, &counts) == 0 && jitsampler_stop(second, NULL) == 0);
    return counts.samples;
}

static uint64_t run_cycles(unsigned long cycles, jitsampler_thread *self)
{
    struct chore chores[] = {
        {.run = start_thread}, {.run = fork_child}, {.run = allocate}, {.run = load_library}};
    size_t count = sizeof chores / sizeof *chores;
    done = false;
    for (size_t i = 0; i < count; i++)
        REQUIRE(pthread_create(&chores[i].thread, NULL, repeat, &chores[i]) == 0);
    uint64_t samples = 0;
    for (unsigned long turn = 0; turn < cycles; turn++)
        samples += cycle(turn, self);
    done = true;
    for (size_t i = 0; i < count; i++)
        REQUIRE(pthread_join(chores[i].thread, NULL) == 0 && chores[i].turns > 0);
    return samples;
}

static size_t count_entries(const char *path)
{
    DIR *directory = opendir(path);
    REQUIRE(directory);
    size_t count = 0;
    while (readdir(directory))
        count++;
    closedir(directory);
    return count;
}

static bool has_timers(void)
{
    FILE *timers = fopen("/proc/self/timers", "r");
    bool any = timers && fgetc(timers) != EOF;
    if (timers)
        fclose(timers);
    return any;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    unsigned long cycles = strtoul(argv[1], NULL, 10);
    library = argv[2];
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_host_signal, .sa_flags = SA_RESTART},
              NULL);
    jitsampler_thread *self;
    REQUIRE(jitsampler_register_thread(&self, NULL) == 0);

    run_cycles(200, self); /* so that the C library has made its arenas and caches */
    size_t descriptors = count_entries("/proc/self/fd");
    size_t threads = count_entries("/proc/self/task");
    size_t heap = mallinfo2().uordblks;
    uint64_t samples = run_cycles(cycles, self);
    REQUIRE(samples > cycles);
    REQUIRE(count_entries("/proc/self/fd") == descriptors && !has_timers());
    /* The kernel lists a thread for a moment after it was joined. */
    for (int tries = 0; count_entries("/proc/self/task") > threads; tries++)
        REQUIRE(tries < 1000 && usleep(1000) == 0);
    /* One leaked block in each cycle would come to 32 bytes a cycle or more. */
    REQUIRE(mallinfo2().uordblks < heap + 65536);

    REQUIRE(host_signals == 0);
    raise(SIGPROF);
    REQUIRE(host_signals == 1);
    printf("%lu cycles, %llu samples\n", cycles, (unsigned long long)samples);
    return jitsampler_unregister_thread(self);
}
