/*
 * Does what the sampler's threads, signal or system calls would spoil, and then works.
 *     confined SCENE [COMMAND...]
 */
#include <errno.h>
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/sampler/spin.h"

#define SMALL_STACK 4096u
#define ADDRESS_LIMIT (100u << 20)
#define OWN_ADDRESSES (6u << 20)
#define DEEP_HANDLER (4u << 20)
#define RUNAWAY_HANDLER (40u << 20)
#define STEPS 100000000

SPINNER(work)

static void work_without_calls(void)
{
    for (volatile int i = 0; i < STEPS; i++)
        continue;
}

static void install_filter(long call, unsigned if_so, unsigned otherwise)
{
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, (unsigned)call, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, if_so),
        BPF_STMT(BPF_RET | BPF_K, otherwise),
    };
    REQUIRE(prctl(PR_SET_NO_NEW_PRIVS, 1L, 0L, 0L, 0L) == 0);
    REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_FILTER, 0,
                    &(struct sock_fprog){sizeof steps / sizeof *steps, steps}) == 0);
}

static void *work_in_thread(void *unused)
{
    work(MILLISECONDS(100));
    return unused;
}

static void run_thread(void *(*routine)(void *))
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, routine, NULL) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
}

static void count_threads(void)
{
    struct stat tasks;
    REQUIRE(fstatat(open("/proc", O_RDONLY), "self/task/", &tasks, 0) == 0 && tasks.st_nlink == 3);
    run_thread(work_in_thread);
}

static void use_small_stack(void)
{
    static char memory[4 * SMALL_STACK];
    stack_t small = {.ss_sp = memory + sizeof memory - SMALL_STACK, .ss_size = SMALL_STACK};
    stack_t present;
    REQUIRE(sigaltstack(&small, NULL) == 0 && sigaltstack(NULL, &present) == 0);
    REQUIRE(present.ss_sp == small.ss_sp && present.ss_size == SMALL_STACK);
    work(MILLISECONDS(100));
    for (size_t i = 0; i < sizeof memory; i++)
        REQUIRE(memory[i] == 0);
}

static void run_small_threads(void *(*routine)(void *))
{
    pthread_attr_t small;
    pthread_t threads[2];
    REQUIRE(pthread_attr_init(&small) == 0 && pthread_attr_setstacksize(&small, 128 << 10) == 0);
    for (size_t i = 0; i < 2; i++)
        REQUIRE(pthread_create(&threads[i], &small, routine, NULL) == 0);
    for (size_t i = 0; i < 2; i++)
        REQUIRE(pthread_join(threads[i], NULL) == 0);
}

static void *do_nothing(void *unused)
{
    return unused;
}

static void *lock_in_vain(void *unused)
{
    for (int i = 0; i < 20; i++)
        REQUIRE(mlockall(0) < 0);
    return unused;
}

static void lock_everything(bool is_bare)
{
    run_small_threads(do_nothing);
    work(MILLISECONDS(20));
    REQUIRE((is_bare ? syscall(SYS_mlockall, MCL_CURRENT) : mlockall(MCL_CURRENT)) == 0);
    work(MILLISECONDS(100)); /* a busy machine hides part of a short run from the ticks */
}

static void limit_addresses(const char *way)
{
    const struct rlimit limit = {ADDRESS_LIMIT, ADDRESS_LIMIT};
    const uint64_t wide[] = {ADDRESS_LIMIT, ADDRESS_LIMIT};
    run_small_threads(do_nothing);
    work(MILLISECONDS(20));
    REQUIRE((strcmp(way, "bare") == 0   ? syscall(SYS_prlimit64, 0, RLIMIT_AS, wide, NULL)
             : strcmp(way, "data") == 0 ? prlimit(0, RLIMIT_DATA, &limit, NULL)
                                        : setrlimit(RLIMIT_AS, &limit)) == 0);
    REQUIRE(mmap(NULL, ADDRESS_LIMIT - OWN_ADDRESSES, PROT_READ | PROT_WRITE,
                 MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) != MAP_FAILED);
}

static void use_much_stack(int number)
{
    volatile char room[DEEP_HANDLER];
    for (size_t i = sizeof room; i--;)
        room[i] = (char)number;
}

static void limit_processes(int number)
{
    (void)number;
    /* NOLINTNEXTLINE(bugprone-signal-handler, cert-sig30-c): crash handlers do call it */
    setrlimit(RLIMIT_NPROC, &(struct rlimit){500, 500});
}

static void fork_and_wait(int number)
{
    (void)number;
    if (fork() == 0)
        _exit(0);
    wait(NULL);
}

static void handle_on_a_stack(void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = SA_ONSTACK};
    REQUIRE(sigaction(SIGUSR1, &action, NULL) == 0 && raise(SIGUSR1) == 0);
}

static void *handle_deeply(void *unused)
{
    handle_on_a_stack(use_much_stack);
    return unused;
}

static void *leave_and_handle_deeply(void *unused)
{
    limit_processes(0);
    return handle_deeply(unused);
}

static void *forbid_cleaning_up(void *unused)
{
    install_filter(SYS_sigaltstack, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW);
    install_filter(SYS_munmap, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW);
    return unused;
}

static void *leave_and_forbid_cleaning_up(void *unused)
{
    limit_processes(0);
    return forbid_cleaning_up(unused);
}

static void use_too_much_stack(int number)
{
    volatile char room[RUNAWAY_HANDLER];
    for (size_t i = sizeof room; i--;)
        room[i] = (char)number;
    _exit(0);
}

static void *run_away_in_handler(void *unused)
{
    handle_on_a_stack(use_too_much_stack);
    return unused;
}

static long mapped_pages(void)
{
    char text[64] = "";
    REQUIRE(read(open("/proc/self/statm", O_RDONLY), text, sizeof text - 1) > 0);
    return strtol(text, NULL, 10);
}

#ifdef CROWDED
/* Takes the addresses where the sampler would put stacks that grow, until it has started. */
static void *crowd;
static size_t crowd_size;

static void take_addresses(void)
{
    crowd_size = (uintptr_t)getpid / 7;
    crowd = mmap(NULL, crowd_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
}

__attribute__((used, section(".preinit_array"))) static void (*first)(void) = take_addresses;
#endif

int main(int argc, char **argv)
{
    REQUIRE(argc >= 2);
#ifdef CROWDED
    REQUIRE(munmap(crowd, crowd_size) == 0);
#endif
    if (strcmp(argv[1], "only-exit") == 0) {
        install_filter(SYS_exit_group, SECCOMP_RET_ALLOW, SECCOMP_RET_KILL_PROCESS);
        work_without_calls();
        _exit(0);
    } else if (strcmp(argv[1], "strict") == 0) {
        REQUIRE(prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_STRICT, 0L, 0L, 0L) == 0);
        work_without_calls();
        syscall(SYS_exit, 0);
    } else if (strcmp(argv[1], "no-timers") == 0) {
        install_filter(SYS_timer_create, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW);
        REQUIRE(execvp(argv[2], argv + 2) == 0);
    } else if (strcmp(argv[1], "no-exec") == 0) {
        install_filter(SYS_execve, SECCOMP_RET_ERRNO | EACCES, SECCOMP_RET_ALLOW);
    } else if (strcmp(argv[1], "probe") == 0) {
        REQUIRE(syscall(SYS_seccomp, SECCOMP_SET_MODE_STRICT, 1, NULL) < 0 && errno == EINVAL);
        REQUIRE(prctl(PR_SET_SECCOMP, (long)SECCOMP_MODE_FILTER, 0L, 0L, 0L) < 0);
    } else if (strcmp(argv[1], "bare-exit") == 0) {
        work(MILLISECONDS(100));
        syscall(SYS_exit, 0);
    } else if (strcmp(argv[1], "bare-unshare") == 0) {
        REQUIRE(syscall(SYS_unshare, CLONE_THREAD) == 0);
    } else if (strcmp(argv[1], "count") == 0) {
        count_threads();
        return 0;
    } else if (strcmp(argv[1], "small-stack") == 0) {
        use_small_stack();
        return 0;
    } else if (strcmp(argv[1], "lock") == 0) {
        lock_everything(argc > 2);
    } else if (strcmp(argv[1], "lock-in-vain") == 0) {
        REQUIRE(setrlimit(RLIMIT_MEMLOCK, &(struct rlimit){0, 0}) == 0);
        REQUIRE(unshare(CLONE_NEWUSER) == 0 || errno != EINVAL); /* for root, to lose its rights */
        run_small_threads(lock_in_vain);
    } else if (strcmp(argv[1], "limit-in-handler") == 0) {
        REQUIRE(signal(SIGUSR2, limit_processes) != SIG_ERR && raise(SIGUSR2) == 0);
        handle_on_a_stack(fork_and_wait);
    } else if (strcmp(argv[1], "fork-while-limiting") == 0) {
        REQUIRE(signal(SIGALRM, fork_and_wait) != SIG_ERR);
        REQUIRE(setitimer(ITIMER_REAL, &(struct itimerval){.it_value = {0, 60}}, NULL) == 0);
        limit_processes(0);
    } else if (strcmp(argv[1], "limit") == 0) {
        limit_addresses(argv[2]);
    } else if (strcmp(argv[1], "filter-and-limit") == 0) {
        install_filter(SYS_timer_create, SECCOMP_RET_KILL_PROCESS, SECCOMP_RET_ALLOW);
        limit_addresses("usual");
    } else if (strcmp(argv[1], "deep-handler") == 0) {
        handle_deeply(NULL);
        run_thread(handle_deeply);
        run_thread(handle_deeply);
    } else if (strcmp(argv[1], "deep-main-handler") == 0) {
        handle_deeply(NULL);
    } else if (strcmp(argv[1], "deep-after-leaving") == 0) {
        run_thread(leave_and_handle_deeply);
        handle_deeply(NULL);
    } else if (strcmp(argv[1], "filtered-thread") == 0) {
        run_thread(argc > 2 ? leave_and_forbid_cleaning_up : forbid_cleaning_up);
    } else if (strcmp(argv[1], "deep-threads") == 0) {
        run_thread(do_nothing);
        long before = mapped_pages();
        run_thread(handle_deeply);
        REQUIRE((mapped_pages() - before) * getpagesize() < (long)DEEP_HANDLER / 2);
    } else if (strcmp(argv[1], "runaway") == 0) {
        run_thread(run_away_in_handler);
    }
    work(MILLISECONDS(100));
    return 0;
}
