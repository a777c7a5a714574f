/* libjitsampler's interface: arguments, callbacks, signals and fork(). */
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libjitsampler/jitsampler.h"
#include "tests/sampler/spin.h"
#include "tests/unit/unit.h"

SPINNER(spin)

static jitsampler_thread *self;
static struct jitsampler_sample last;
static uint64_t last_frames[4];
static atomic_uint_fast64_t total_weight;

static void remember(void *data, const struct jitsampler_sample *sample)
{
    (void)data;
    last = *sample;
    memcpy(last_frames, sample->frames, (sample->frame_count < 4 ? sample->frame_count : 4) * 8);
    total_weight += sample->weight;
    errno = EDOM;
}

static void enrol(struct jitsampler_thread_options options)
{
    options.struct_size = sizeof options;
    options.on_sample = options.on_sample ? options.on_sample : remember;
    ck_assert_int_eq(jitsampler_register_thread(&self, &options), 0);
}

static int try_start(jitsampler **sampler, struct jitsampler_options options)
{
    options.struct_size = sizeof options;
    return jitsampler_start(sampler, &options);
}

static jitsampler *start(uint64_t period, uint32_t flags)
{
    jitsampler *sampler;
    struct jitsampler_options options = {.period = period, .flags = flags | JITSAMPLER_NO_FILE};
    ck_assert_int_eq(try_start(&sampler, options), 0);
    return sampler;
}

static struct jitsampler_counts counts_of(const jitsampler *sampler)
{
    struct jitsampler_counts counts = {.struct_size = sizeof counts};
    REQUIRE(jitsampler_get_counts(sampler, &counts) == 0);
    return counts;
}

static struct jitsampler_counts stop(jitsampler *sampler)
{
    struct jitsampler_counts counts = {.struct_size = sizeof counts};
    ck_assert_int_eq(jitsampler_stop(sampler, &counts), 0);
    return counts;
}

START_TEST(bad_options_are_refused_with_a_reason)
{
    static const struct {
        struct jitsampler_options options;
        int code;
        const char *reason;
    } cases[] = {
        {{.period = 49999}, -EINVAL, "period"},
        {{.period = 1000000001}, -EINVAL, "period"},
        {{.flags = 1u << 20}, -ENOTSUP, "later release"},
        {{.max_frames = 1025}, -EINVAL, "max_frames"},
        {{.buffer_size = 100}, -EINVAL, "buffer_size"},
        {{.state_name_count = 1}, -EINVAL, "state_names"},
        {{.path = "missing/perf.data"}, -ENOENT, "directory"},
        {{.path = "."}, -EINVAL, "regular file"},
        {{.path = "fifo"}, -EINVAL, "regular file"},
        {{.path = "text", .flags = JITSAMPLER_APPEND}, -EINVAL, "another kind"},
        {{.path = "link", .flags = JITSAMPLER_APPEND}, -EINVAL, "regular file"},
    };
    FILE *text = fopen("text", "w");
    ck_assert(text && fprintf(text, "%2000s", "") == 2000 && fclose(text) == 0);
    ck_assert(mkfifo("fifo", 0600) == 0 && symlink("text", "link") == 0);
    jitsampler *sampler;
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        ck_assert_int_eq(try_start(&sampler, cases[i].options), cases[i].code);
        ck_assert_ptr_null(sampler);
        ck_assert_ptr_nonnull(strstr(jitsampler_error(), cases[i].reason));
    }
    ck_assert_int_eq(try_start(&sampler, (struct jitsampler_options){.path = "link"}), 0);
    stop(sampler);
    struct stat status;
    ck_assert(stat("text", &status) == 0 && status.st_size == 2000);

    struct jitsampler_options other_kind = {.path = "link",
                                            .flags = JITSAMPLER_APPEND | JITSAMPLER_WALL_CLOCK};
    ck_assert_int_eq(try_start(&sampler, other_kind), -EINVAL);
}

START_TEST(structs_of_other_releases_are_understood)
{
    struct {
        struct jitsampler_options known;
        uint64_t future;
    } newer = {{.struct_size = sizeof newer, .flags = JITSAMPLER_NO_FILE}, 0};
    jitsampler *sampler;
    ck_assert_int_eq(jitsampler_start(&sampler, &newer.known), 0);
    struct jitsampler_counts counts = {offsetof(struct jitsampler_counts, by_state),
                                       .by_state = {7}};
    ck_assert_int_eq(jitsampler_stop(sampler, &counts), 0);
    ck_assert_uint_eq(counts.by_state[0], 7);

    newer.future = 1;
    ck_assert_int_eq(jitsampler_start(&sampler, &newer.known), -ENOTSUP);
    newer.known.struct_size = 0;
    ck_assert_int_eq(jitsampler_start(&sampler, &newer.known), -EINVAL);
    newer.known.struct_size = offsetof(struct jitsampler_options, buffer_size);
    newer.known.buffer_size = 1;
    ck_assert_int_eq(jitsampler_start(&sampler, &newer.known), 0);
    stop(sampler);
}

START_TEST(null_handles_are_switched_off)
{
    ck_assert_int_eq(jitsampler_set_period(NULL, 1) | jitsampler_take_sample(NULL, NULL) |
                         jitsampler_flush(NULL) | jitsampler_unregister_thread(NULL),
                     0);
    ck_assert_uint_eq(jitsampler_set_state(NULL, 3), 0);
    ck_assert_uint_eq(stop(NULL).samples, 0);
}

START_TEST(samplers_and_paths_are_limited)
{
    jitsampler *samplers[JITSAMPLER_MAX_SAMPLERS];
    jitsampler *extra;
    ck_assert_int_eq(jitsampler_start(&samplers[0], NULL), 0);
    ck_assert_int_eq(jitsampler_start(&extra, NULL), -EBUSY);
    for (int i = 1; i < JITSAMPLER_MAX_SAMPLERS; i++)
        samplers[i] = start(0, 0);
    ck_assert_int_eq(try_start(&extra, (struct jitsampler_options){.path = "other"}), -EBUSY);
    for (int i = 0; i < JITSAMPLER_MAX_SAMPLERS; i++)
        stop(samplers[i]);
}

START_TEST(states_are_counted_without_stacks)
{
    enrol((struct jitsampler_thread_options){0});
    jitsampler *sampler = start(JITSAMPLER_ON_DEMAND, JITSAMPLER_NO_STACKS);
    ck_assert_uint_eq(jitsampler_set_state(self, JITSAMPLER_STATE_COMPILING),
                      JITSAMPLER_STATE_RUNNING);
    uint64_t before = clock_now(CLOCK_MONOTONIC);
    spin(MILLISECONDS(10));
    jitsampler_take_sample(sampler, self);
    ck_assert(last.time >= before && last.time <= clock_now(CLOCK_MONOTONIC));
    ck_assert(last.frame_count == 0 && last.registers.pc && last.sampler == sampler);
    ck_assert_uint_eq(jitsampler_set_state(self, 1000), JITSAMPLER_STATE_COMPILING);
    jitsampler_take_sample(sampler, self);
    struct jitsampler_counts counts = stop(sampler);
    ck_assert(counts.samples == 2 && counts.by_state[1] == 1 && counts.by_state[31] == 1);
}

static int simulate(void *data, struct jitsampler_registers *registers)
{
    const struct jitsampler_registers *simulated = data;
    *registers = *simulated;
    return simulated->pc == 0;
}

static size_t walk_own_way(void *data, const struct jitsampler_registers *registers,
                           uint64_t *frames, size_t capacity)
{
    (void)data;
    for (size_t i = 0; i < capacity; i++)
        frames[i] = registers->pc + i;
    return SIZE_MAX;
}

START_TEST(a_runtime_supplies_registers_and_frames)
{
    struct jitsampler_registers simulated = {.pc = 0x5000, .sp = 2, .fp = 3};
    enrol((struct jitsampler_thread_options){
        .data = &simulated, .read_registers = simulate, .walk_stack = walk_own_way});
    jitsampler *sampler = start(0, 0);
    while (counts_of(sampler).samples == 0)
        spin(MILLISECONDS(1));
    jitsampler_set_period(sampler, JITSAMPLER_ON_DEMAND);
    ck_assert(last.registers.pc == 0x5000 && last.registers.sp == 2 && last.registers.fp == 3);
    ck_assert(last.frame_count == 127 && last_frames[3] == 0x5003);

    jitsampler *deep;
    struct jitsampler_options options = {.period = JITSAMPLER_ON_DEMAND,
                                         .flags = JITSAMPLER_NO_FILE,
                                         .max_frames = JITSAMPLER_MAX_FRAMES};
    ck_assert(try_start(&deep, options) == 0 && jitsampler_take_sample(deep, self) == 0);
    ck_assert(last.frame_count == JITSAMPLER_MAX_FRAMES && stop(deep).samples == 1);

    simulated.pc = 0;
    jitsampler_set_state(self, JITSAMPLER_STATE_EXTERNAL);
    jitsampler_take_sample(sampler, self);
    ck_assert(last.registers.sp == 0 && last.frame_count == 0);
    struct jitsampler_counts counts = stop(sampler);
    ck_assert(counts.without_registers == 1 && counts.by_state[JITSAMPLER_STATE_EXTERNAL] == 1);
}

START_TEST(errno_survives_samples)
{
    enrol((struct jitsampler_thread_options){0});
    jitsampler *sampler = start(100000, JITSAMPLER_WALL_CLOCK);
    *(volatile int *)&errno = ERANGE;
    while (total_weight < MILLISECONDS(5))
        continue;
    ck_assert_int_eq(*(volatile int *)&errno, ERANGE);
    stop(sampler);
}

/* Each wait is the call under test: a signal on its way would make it fail. */
START_TEST(cpu_time_mode_fails_no_call)
{
    enrol((struct jitsampler_thread_options){0});
    jitsampler *sampler = start(JITSAMPLER_MIN_PERIOD, 0);
    while (counts_of(sampler).samples < 30) {
        spin(MILLISECONDS(1) / 2);
        ck_assert_int_eq(poll(NULL, 0, 1), 0);
    }
    stop(sampler);
}

START_TEST(weights_add_up_to_the_cpu_time_at_any_period)
{
    enrol((struct jitsampler_thread_options){0});
    total_weight = 0;
    jitsampler *sampler = start(_i ? MILLISECONDS(15) : JITSAMPLER_MIN_PERIOD, 0);
    uint64_t before = cpu_now();
    spin(MILLISECONDS(400));
    double used = (double)(cpu_now() - before);
    stop(sampler);
    ck_assert_double_eq_tol((double)total_weight / used, 1, 0.2);
}

static void dawdle(void *data, const struct jitsampler_sample *sample)
{
    (void)data;
    while (clock_now(CLOCK_MONOTONIC) < sample->time + 300000)
        continue;
}

START_TEST(a_slow_callback_does_not_starve_its_thread)
{
    enrol((struct jitsampler_thread_options){.on_sample = dawdle});
    jitsampler *sampler = start(100000, JITSAMPLER_WALL_CLOCK);
    while (counts_of(sampler).samples < 20)
        continue;
    ck_assert_uint_gt(stop(sampler).lost, 0);
}

static sem_t has_registered, was_sampled, may_end;

static void await(sem_t *event)
{
    while (sem_wait(event) != 0)
        continue;
}

static void tell_of_sample(void *data, const struct jitsampler_sample *sample)
{
    (void)data, (void)sample;
    sem_post(&was_sampled);
}

static void *wait_in_state(void *unused)
{
    enrol((struct jitsampler_thread_options){.on_sample = tell_of_sample});
    jitsampler_set_state(self, JITSAMPLER_STATE_IDLE);
    sem_post(&has_registered);
    await(&may_end);
    return unused;
}

START_TEST(another_thread_is_sampled_on_demand_until_it_ends)
{
    jitsampler *sampler = start(JITSAMPLER_ON_DEMAND, 0);
    pthread_t other;
    ck_assert(!sem_init(&has_registered, 0, 0) && !sem_init(&was_sampled, 0, 0) &&
              !sem_init(&may_end, 0, 0));
    ck_assert_int_eq(pthread_create(&other, NULL, wait_in_state, NULL), 0);
    await(&has_registered);
    ck_assert_int_eq(jitsampler_unregister_thread(self), -EPERM);
    ck_assert_int_eq(jitsampler_take_sample(sampler, self), 0);
    await(&was_sampled);
    sem_post(&may_end);
    pthread_join(other, NULL);
    ck_assert_int_eq(jitsampler_take_sample(sampler, self), -ESRCH);
    ck_assert_uint_eq(stop(sampler).by_state[JITSAMPLER_STATE_IDLE], 1);
}

static atomic_int host_signals;

static void on_host_signal(int number)
{
    (void)number;
    host_signals++;
}

static void (*present_handler(void))(int)
{
    struct sigaction action;
    sigaction(SIGPROF, NULL, &action);
    return action.sa_handler;
}

START_TEST(the_hosts_handler_gets_its_signals_and_comes_back)
{
    sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_host_signal}, NULL);
    enrol((struct jitsampler_thread_options){0});
    jitsampler *first = start(0, 0);
    jitsampler *second = start(0, JITSAMPLER_WALL_CLOCK);
    spin(MILLISECONDS(20));
    ck_assert_int_eq(host_signals, 0);
    stop(second);
    jitsampler_set_period(first, JITSAMPLER_ON_DEMAND);
    raise(SIGPROF);
    ck_assert(host_signals == 1 && present_handler() != on_host_signal);
    stop(first);
    ck_assert(present_handler() == on_host_signal);
}

START_TEST(a_signal_still_pending_at_the_end_is_discarded)
{
    enrol((struct jitsampler_thread_options){0});
    sigset_t profiling;
    sigemptyset(&profiling);
    sigaddset(&profiling, SIGPROF);
    sigprocmask(SIG_BLOCK, &profiling, NULL);
    jitsampler *sampler = start(0, 0);
    spin(MILLISECONDS(100));
    struct jitsampler_counts counts = stop(sampler);
    sigprocmask(SIG_UNBLOCK, &profiling, NULL);
    ck_assert(counts.samples == 0 && counts.lost > 0 && present_handler() == SIG_DFL);
}

START_TEST(a_child_starts_afresh)
{
    enrol((struct jitsampler_thread_options){0});
    jitsampler_thread *again;
    ck_assert_int_eq(jitsampler_register_thread(&again, NULL), -EEXIST);
    jitsampler *sampler = start(0, JITSAMPLER_WALL_CLOCK);
    pid_t child = fork();
    if (child == 0) {
        REQUIRE(present_handler() == SIG_DFL && jitsampler_flush(sampler) == -ECHILD);
        REQUIRE(jitsampler_stop(sampler, NULL) == 0);
        REQUIRE(try_start(&sampler, (struct jitsampler_options){.flags = JITSAMPLER_NO_FILE}) == 0);
        while (counts_of(sampler).samples == 0)
            spin(MILLISECONDS(1));
        _exit(last.thread_id != (uint32_t)getpid());
    }
    int status;
    ck_assert(waitpid(child, &status, 0) == child && status == 0);
    stop(sampler);
}

static void leave(void)
{
    jitsampler_unregister_thread(self);
}

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, NULL, leave);
    tcase_add_test(tests, bad_options_are_refused_with_a_reason);
    tcase_add_test(tests, structs_of_other_releases_are_understood);
    tcase_add_test(tests, null_handles_are_switched_off);
    tcase_add_test(tests, samplers_and_paths_are_limited);
    tcase_add_test(tests, states_are_counted_without_stacks);
    tcase_add_test(tests, a_runtime_supplies_registers_and_frames);
    tcase_add_test(tests, errno_survives_samples);
    tcase_add_test(tests, cpu_time_mode_fails_no_call);
    tcase_add_loop_test(tests, weights_add_up_to_the_cpu_time_at_any_period, 0, 2);
    tcase_add_test(tests, a_slow_callback_does_not_starve_its_thread);
    tcase_add_test(tests, another_thread_is_sampled_on_demand_until_it_ends);
    tcase_add_test(tests, the_hosts_handler_gets_its_signals_and_comes_back);
    tcase_add_test(tests, a_signal_still_pending_at_the_end_is_discarded);
    tcase_add_test(tests, a_child_starts_afresh);
}
