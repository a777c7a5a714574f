/* What a host may do while libjitsampler runs: cancel, fork under its own locks, close streams. */
#include <errno.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libjitsampler/jitsampler.h"
#include "tests/sampler/spin.h"
#include "tests/unit/unit.h"

/* So that a hang ends, and what the scene changes in its process does not last. */
static void run_in_child(void (*scene)(void))
{
    pid_t child = fork();
    if (child == 0) {
        signal(SIGALRM, SIG_DFL);
        alarm(30);
        scene();
        _exit(0);
    }
    int status;
    ck_assert_int_eq(waitpid(child, &status, 0), child);
    ck_assert_int_eq(status, 0);
}

static void wait_for(const atomic_bool *flag)
{
    while (!*flag)
        usleep(1000);
}

static _Atomic(jitsampler_thread *) sleeper;
static atomic_bool is_registered, in_sample, was_cancelled;

static void wait_for_cancellation(void *data, const struct jitsampler_sample *sample)
{
    (void)data, (void)sample;
    in_sample = true;
    while (!was_cancelled)
        continue;
    syscall(SYS_getpid); /* on the way back from which a pending signal arrives */
}

/* Cancellation would leave AddressSanitizer's marks around its variables on the stack. */
__attribute__((no_sanitize("address"))) static void *sleep_until_cancelled(void *unused)
{
    struct jitsampler_thread_options options = {sizeof options, .on_sample = wait_for_cancellation};
    jitsampler_thread *self;
    REQUIRE(jitsampler_register_thread(&self, &options) == 0);
    sleeper = self;
    is_registered = true;
    while (is_registered)
        pause();
    return unused;
}

static void cancel_during_a_sample(void)
{
    struct jitsampler_options options = {sizeof options, .period = JITSAMPLER_ON_DEMAND};
    jitsampler *sampler;
    pthread_t thread;
    REQUIRE(jitsampler_start(&sampler, &options) == 0);
    REQUIRE(pthread_create(&thread, NULL, sleep_until_cancelled, NULL) == 0);
    wait_for(&is_registered);
    usleep(50000);
    REQUIRE(jitsampler_take_sample(sampler, sleeper) == 0);
    wait_for(&in_sample);
    REQUIRE(pthread_cancel(thread) == 0);
    was_cancelled = true;
    REQUIRE(pthread_join(thread, NULL) == 0);
    struct jitsampler_counts counts = {.struct_size = sizeof counts};
    REQUIRE(jitsampler_stop(sampler, &counts) == 0 && counts.samples == 1);
}

START_TEST(a_thread_can_be_cancelled_during_a_sample)
{
    run_in_child(cancel_during_a_sample);
}

static pthread_mutex_t runtime_lock = PTHREAD_MUTEX_INITIALIZER;
static atomic_bool has_runtime_lock, is_forking, has_forked;

static void lock_runtime(void)
{
    is_forking = true;
    pthread_mutex_lock(&runtime_lock);
}

static void unlock_runtime(void)
{
    pthread_mutex_unlock(&runtime_lock);
}

static void *register_during_fork(void *unused)
{
    jitsampler_thread *self;
    pthread_mutex_lock(&runtime_lock);
    has_runtime_lock = true;
    wait_for(&is_forking);
    REQUIRE(jitsampler_register_thread(&self, NULL) == 0);
    unlock_runtime();
    wait_for(&has_forked);
    return unused;
}

static void do_nothing(void)
{
}

static void fork_with_the_runtimes_handlers(void)
{
    jitsampler_thread *self;
    pthread_t thread;
    REQUIRE(pthread_atfork(lock_runtime, unlock_runtime, unlock_runtime) == 0);
    REQUIRE(jitsampler_register_thread(&self, NULL) == 0);
    REQUIRE(pthread_create(&thread, NULL, register_during_fork, NULL) == 0);
    wait_for(&has_runtime_lock);
    run_in_child(do_nothing);
    has_forked = true;
    REQUIRE(pthread_join(thread, NULL) == 0);
}

START_TEST(fork_handlers_of_the_runtimes_own_do_not_deadlock)
{
    run_in_child(fork_with_the_runtimes_handlers);
}

/* As on other systems and older kernels, the workers then share the host's descriptors. */
static void do_without_close_range(void)
{
#ifdef SYS_close_range
    struct sock_filter filter[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_close_range, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | ENOSYS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
    };
    struct sock_fprog program = {sizeof filter / sizeof *filter, filter};
    if (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) != 0 ||
        prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &program) != 0)
        perror("testing with close_range(), for lack of seccomp");
#endif
}

static void print_to_a_closed_stream(void)
{
    jitsampler *sampler;
    do_without_close_range();
    REQUIRE(close(STDOUT_FILENO) == 0 && jitsampler_start(&sampler, NULL) == 0);
    REQUIRE(write(STDOUT_FILENO, "the host's words", 16) < 0);
    REQUIRE(jitsampler_stop(sampler, NULL) == 0);
}

START_TEST(the_recording_never_becomes_a_standard_stream)
{
    run_in_child(print_to_a_closed_stream);
}

static atomic_int host_signals;

static void on_host_signal(int number)
{
    (void)number;
    host_signals++;
}

static void sample_with_no_queued_signals(void)
{
    struct jitsampler_options options = {sizeof options, .flags = JITSAMPLER_WALL_CLOCK};
    struct jitsampler_counts counts = {.struct_size = sizeof counts};
    jitsampler_thread *self;
    jitsampler *sampler;
    signal(SIGPROF, on_host_signal);
    REQUIRE(setrlimit(RLIMIT_SIGPENDING, &(struct rlimit){0, 0}) == 0);
    REQUIRE(jitsampler_register_thread(&self, NULL) == 0);
    REQUIRE(jitsampler_start(&sampler, &options) == 0);
    while (jitsampler_get_counts(sampler, &counts) == 0 && counts.samples < 5)
        usleep(1000);
    REQUIRE(jitsampler_stop(sampler, NULL) == 0 && host_signals == 0);
}

START_TEST(the_host_gets_none_of_our_signals_past_the_limit_on_queued_ones)
{
    run_in_child(sample_with_no_queued_signals);
}

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_thread_can_be_cancelled_during_a_sample);
    tcase_add_test(tests, fork_handlers_of_the_runtimes_own_do_not_deadlock);
    tcase_add_test(tests, the_recording_never_becomes_a_standard_stream);
    tcase_add_test(tests, the_host_gets_none_of_our_signals_past_the_limit_on_queued_ones);
}
