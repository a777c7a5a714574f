/* Situations whose recordings the tests then read with perf.    scenes NAME [ARGUMENT]... */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "jitsampler.h"
#include "tests/sampler/borrow.h"
#include "tests/sampler/dodge.h"
#include "tests/sampler/spin.h"

SPINNER(early)
SPINNER(late)

static jitsampler_thread *self;
static char **arguments;

static jitsampler *start(struct jitsampler_options options)
{
    jitsampler *sampler;
    options.struct_size = sizeof options;
    REQUIRE(jitsampler_start(&sampler, &options) == 0);
    return sampler;
}

static void stop(jitsampler *sampler, int expected)
{
    struct jitsampler_counts counts = {.struct_size = sizeof counts};
    REQUIRE(jitsampler_stop(sampler, &counts) == expected);
    printf("%llu %llu\n", (unsigned long long)counts.samples, (unsigned long long)counts.lost);
}

static void run_plugin(const char *path, const char *name, uint32_t state)
{
    void *plugin = dlopen(path, RTLD_NOW);
    REQUIRE(plugin);
    void (*function)(uint64_t) = (void (*)(uint64_t))dlsym(plugin, name);
    jitsampler_set_state(self, state);
    function(MILLISECONDS(130));
    jitsampler_set_state(self, JITSAMPLER_STATE_IDLE);
    dlclose(plugin);
}

/* The sampler is told nothing of the libraries. The state says which one really ran. */
static void swap_libraries(void)
{
    static const char *const names[] = {NULL, "first", "second"};
    jitsampler *sampler =
        start((struct jitsampler_options){.state_names = names, .state_name_count = 3});
    for (int round = 0; round < 3; round++) {
        run_plugin(arguments[0], "first_plugin", 1);
        run_plugin(arguments[1], "second_plugin", 2);
    }
    stop(sampler, 0);
}

static void collect_between_ticks(void)
{
    jitsampler *sampler = start((struct jitsampler_options){0});
    jitsampler_set_state(self, JITSAMPLER_STATE_COLLECTING);
    find_ticks();
    while (dodged < MILLISECONDS(300))
        work_after_a_tick(NULL);
    REQUIRE(jitsampler_set_state(self, JITSAMPLER_STATE_RUNNING) == JITSAMPLER_STATE_COLLECTING);
    late(MILLISECONDS(300));
    stop(sampler, 0);
}

static void run_until_killed(void)
{
    jitsampler *sampler =
        start((struct jitsampler_options){.period = 100000, .flags = JITSAMPLER_APPEND});
    early(MILLISECONDS(20));
    REQUIRE(jitsampler_flush(sampler) == 0 && write(STDOUT_FILENO, "\n", 1) == 1);
    for (;;) {
        jitsampler_take_sample(sampler, self);
        jitsampler_flush(sampler);
    }
}

static void die_unprepared(void)
{
    start((struct jitsampler_options){0});
    early(MILLISECONDS(400));
    late(MILLISECONDS(400));
    raise(SIGKILL);
}

static void two_samplers(void)
{
    jitsampler *fast = start((struct jitsampler_options){.path = "fast.data"});
    jitsampler *slow = start((struct jitsampler_options){
        .path = "slow.data", .period = MILLISECONDS(10), .flags = JITSAMPLER_NO_STACKS});
    early(MILLISECONDS(300));
    REQUIRE(jitsampler_set_period(fast, MILLISECONDS(25)) == 0);
    prctl(PR_SET_NAME, "renamed");
    late(MILLISECONDS(400));
    stop(fast, 0);
    stop(slow, 0);
}

static void overflow(void)
{
    jitsampler *sampler =
        start((struct jitsampler_options){.period = JITSAMPLER_ON_DEMAND, .buffer_size = 16384});
    for (int i = 0; i < 100000; i++)
        jitsampler_take_sample(sampler, self);
    stop(sampler, 0);
}

static void outgrow_limit(void)
{
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){40000, 40000}) == 0);
    jitsampler *sampler = start((struct jitsampler_options){.period = JITSAMPLER_ON_DEMAND});
    int result = 0;
    while (result == 0) {
        for (int i = 0; i < 50; i++)
            jitsampler_take_sample(sampler, self);
        result = jitsampler_flush(sampler);
    }
    REQUIRE(result == -EFBIG && strstr(jitsampler_error(), "cannot grow"));
    stop(sampler, -EFBIG);
}

/* Long enough for several rounds, with a mapping that appears late. */
static void run_long(void)
{
    jitsampler *sampler = start((struct jitsampler_options){0});
    early(MILLISECONDS(2200));
    void *plugin = dlopen(arguments[0], RTLD_NOW);
    REQUIRE(plugin);
    ((void (*)(uint64_t))dlsym(plugin, "first_plugin"))(MILLISECONDS(300));
    stop(sampler, 0);
    dlclose(plugin);
}

static int give_registers(void *turns, struct jitsampler_registers *registers)
{
    registers->sp = 0x5000;
    registers->fp = 0xf000;
    return (*(int *)turns)++ % 2;
}

/* The second sample has no registers, and the last has no stack. */
static void simulate(void)
{
    int turns = 0;
    struct jitsampler_thread_options options = {
        .struct_size = sizeof options, .data = &turns, .read_registers = give_registers};
    REQUIRE(jitsampler_unregister_thread(self) == 0);
    REQUIRE(jitsampler_register_thread(&self, &options) == 0);
    jitsampler *deep = start((struct jitsampler_options){.period = JITSAMPLER_ON_DEMAND});
    jitsampler *flat = start((struct jitsampler_options){
        .path = "flat.data", .period = JITSAMPLER_ON_DEMAND, .flags = JITSAMPLER_NO_STACKS});
    jitsampler_set_state(self, JITSAMPLER_STATE_EXTERNAL);
    jitsampler_take_sample(deep, self);
    jitsampler_take_sample(deep, self);
    jitsampler_take_sample(flat, self);
    stop(deep, 0);
    stop(flat, 0);
}

#ifdef __x86_64__
static void *register_and_borrow(void *unused)
{
    jitsampler_thread *thread;
    REQUIRE(jitsampler_register_thread(&thread, NULL) == 0);
    return borrow_the_stack_pointer(unused);
}

static void work_without_a_stack(void)
{
    jitsampler *sampler = start((struct jitsampler_options){0});
    borrow_the_stack_pointer(NULL);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, register_and_borrow, NULL) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
    stop(sampler, 0);
}
#endif

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {
        {"swap-libraries", swap_libraries},
        {"collect-between-ticks", collect_between_ticks},
        {"run-until-killed", run_until_killed},
        {"die-unprepared", die_unprepared},
        {"two-samplers", two_samplers},
        {"overflow", overflow},
        {"outgrow-limit", outgrow_limit},
        {"run-long", run_long},
        {"simulate", simulate},
#ifdef __x86_64__
        {"work-without-a-stack", work_without_a_stack},
#endif
    };
    REQUIRE(argc >= 2 && jitsampler_register_thread(&self, NULL) == 0);
    arguments = argv + 2;
    for (size_t i = 0; i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            return jitsampler_unregister_thread(self);
        }
    return 2;
}
