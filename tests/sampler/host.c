/* A program that knows nothing of the sampler, for preloading.    host SCENE [ARGUMENT]... */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/capability.h>
#include <poll.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <spawn.h>
#include <stdbool.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <threads.h>
#include <unistd.h>

#include "tests/sampler/borrow.h"
#include "tests/sampler/spin.h"

#define SHARE MILLISECONDS(100)
#define SKIPPED 77

SPINNER(in_main)
SPINNER(in_thread)
SPINNER(in_c11_thread)
SPINNER(in_forked_child)
SPINNER(in_spawned_child)
SPINNER(before_exec)

static char **words;

static void *run_thread(void *unused)
{
    in_thread(SHARE);
    return unused;
}

static int run_c11_thread(void *unused)
{
    (void)unused;
    in_c11_thread(SHARE);
    return 42;
}

static void wait_for(pid_t child)
{
    int status;
    REQUIRE(waitpid(child, &status, 0) == child && status == 0);
}

static void family(void)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, run_thread, NULL) == 0);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    thrd_t c11_thread;
    int result;
    REQUIRE(thrd_create(&c11_thread, run_c11_thread, NULL) == thrd_success);
    REQUIRE(thrd_join(c11_thread, &result) == thrd_success && result == 42);
    REQUIRE(pthread_join(thread, NULL) == 0 && chdir("/") == 0);

    pid_t child = fork();
    if (child == 0) {
        in_forked_child(SHARE);
        _exit(0);
    }
    wait_for(child);
    static char scene[] = "spawned";
    char *command[] = {words[0], scene, NULL};
    REQUIRE(posix_spawn(&child, words[0], NULL, NULL, command, environ) == 0);
    wait_for(child);
    in_main(SHARE);
}

static void thread_and_child(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, run_thread, NULL) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);
    pid_t child = fork();
    if (child == 0) {
        in_forked_child(SHARE);
        _exit(0);
    }
    wait_for(child);
}

static void *work_briefly(void *duration)
{
    in_thread((uintptr_t)duration);
    return NULL;
}

static void brief_threads(void)
{
    for (uintptr_t turn = 0; turn < 400; turn++) {
        uintptr_t duration = MILLISECONDS(1) + turn * 7919 % 200 * 10000;
        pthread_t thread;
        REQUIRE(pthread_create(&thread, NULL, work_briefly, (void *)duration) == 0);
        in_main(duration);
        REQUIRE(pthread_join(thread, NULL) == 0);
    }
}

#ifdef __x86_64__
static void work_without_a_stack(void)
{
    borrow_the_stack_pointer(NULL);
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, borrow_the_stack_pointer, NULL) == 0);
    REQUIRE(pthread_join(thread, NULL) == 0);

    static char own[1 << 16];
    stack_t first, second;
    REQUIRE(sigaltstack(&(stack_t){.ss_sp = own, .ss_size = sizeof own}, &first) == 0);
    REQUIRE(first.ss_flags == SS_DISABLE && !first.ss_sp);
    REQUIRE(sigaltstack(&first, &second) == 0 && second.ss_sp == own);
    borrow_the_stack_pointer(NULL);
}
#endif

static bool has_timers(void)
{
    struct itimerspec schedule;
    for (long timer = 0; timer < 16; timer++)
        if (syscall(SYS_timer_gettime, timer, &schedule) == 0)
            return true;
    return false;
}

static void outlive(void)
{
    alarm(30);
    REQUIRE(has_timers());
    fprintf(stderr, "%s\n", getenv("JITSAMPLER_GUESTS"));
    REQUIRE(write(STDOUT_FILENO, "\n", 1) == 1);
    while (has_timers())
        poll(NULL, 0, 5);
    REQUIRE(execl("/", "/", (char *)NULL) == -1 && !has_timers());
    fputs("left alone\n", stderr);
}

/* A failed exec() has the samples written, or at least tried. */
static void lack_room(void)
{
    struct rlimit before;
    REQUIRE(getrlimit(RLIMIT_FSIZE, &before) == 0);
    REQUIRE(setrlimit(RLIMIT_FSIZE, &(struct rlimit){0, before.rlim_max}) == 0);
    in_thread(SHARE);
    REQUIRE(execl("/", "/", (char *)NULL) == -1 && setrlimit(RLIMIT_FSIZE, &before) == 0);
    in_main(SHARE);
}

static void spawned(void)
{
    before_exec(SHARE);
    static char scene[] = "executed";
    execv(words[0], (char *[]){words[0], scene, NULL});
    abort();
}

static void executed(void)
{
    in_spawned_child(SHARE);
}

/* This goes past the preload library, with a signal pending that the new program inherits. */
static void exec_with_signal_pending(void)
{
    sigset_t profiling;
    sigset_t pending;
    sigemptyset(&profiling);
    sigaddset(&profiling, SIGSTKFLT);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &profiling, NULL, _NSIG / 8);
    do
        in_main(MILLISECONDS(2));
    while (sigpending(&pending) == 0 && !sigismember(&pending, SIGSTKFLT));
    unsetenv("LD_PRELOAD");
    syscall(SYS_execve, words[0], (const char *[]){words[0], "unblock", NULL}, environ);
    abort();
}

/*
 * Takes the next of words[2]'s letters as the way to run itself again. With no room to queue
 * signals, the kernel does not discard a pending one of the sampler's.
 */
static void exec_in_turn(void)
{
    REQUIRE(execl("/", "/", (char *)NULL) == -1 && errno == EACCES);
    before_exec(MILLISECONDS(10));
    char *command[] = {words[0], words[1], words[2] + 1, NULL};
    switch (words[2][0]) {
    case 'v':
        execv(command[0], command);
        break;
    case 'l':
        execl(command[0], command[0], command[1], command[2], (char *)NULL);
        break;
    case 'e':
        execle(command[0], command[0], command[1], command[2], (char *)NULL, environ);
        break;
    case 'p':
        execlp(command[0], command[0], command[1], command[2], (char *)NULL);
        break;
    default:
        in_main(MILLISECONDS(20));
        quick_exit(0);
    }
    abort();
}

static void unblock(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

static void block_signals(void)
{
    sigset_t all;
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, NULL);
    in_thread(SHARE);
    syscall(SYS_rt_sigprocmask, SIG_BLOCK, &all, NULL, _NSIG / 8);
    in_main(SHARE);
}

static void close_everything(void)
{
    closefrom(3);
    for (int fd = 3; fd < 20; fd++)
        REQUIRE(open("own-file", O_RDWR | O_CREAT, 0600) == fd);
    in_main(3 * SHARE);
    struct stat status;
    REQUIRE(fstat(3, &status) == 0 && status.st_size == 0);
}

static volatile sig_atomic_t own_signals;

static void on_own_signal(int number)
{
    (void)number;
    own_signals++;
}

static void use_sigprof(void)
{
    REQUIRE(signal(SIGPROF, SIG_DFL) == SIG_DFL);
    in_main(SHARE);
    struct sigaction old;
    REQUIRE(sigaction(SIGPROF, &(struct sigaction){.sa_handler = on_own_signal}, &old) == 0);
    REQUIRE(old.sa_handler == SIG_DFL);
    in_main(SHARE);
    REQUIRE(own_signals == 0);
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 10000}, {0, 10000}}, NULL);
    in_main(SHARE);
    for (int turns = 0; own_signals < 3; turns++) {
        REQUIRE(turns < 100);
        in_thread(SHARE);
    }
    setitimer(ITIMER_PROF, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
}

static void leave_main_early(void)
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, run_thread, NULL) == 0);
    pthread_exit(NULL);
}

static void swap_libraries(void)
{
    for (int turn = 0; turn < 20; turn++) {
        void *plugin = dlopen(words[2 + turn % 2], RTLD_NOW);
        REQUIRE(plugin);
        const char *name = turn % 2 ? "second_plugin" : "first_plugin";
        ((void (*)(uint64_t))dlsym(plugin, name))(MILLISECONDS(turn % 2 ? 5 : 15));
        dlclose(plugin);
    }
}

static void enter_user_namespace(void)
{
    if (unshare(CLONE_NEWUSER) != 0)
        exit(SKIPPED);
}

static void prove_single_threaded(void)
{
    if (unshare(CLONE_THREAD) != 0)
        exit(SKIPPED);
}

enum {
    NOBODY = 65534
};

static void set_capabilities(uint32_t mask)
{
    struct __user_cap_header_struct header = {.version = _LINUX_CAPABILITY_VERSION_3};
    struct __user_cap_data_struct sets[2] = {{.effective = mask, .permitted = mask}};
    REQUIRE(syscall(SYS_capset, &header, sets) == 0);
}

static void drop_root(void)
{
    if (setgid(NOBODY) != 0 || setuid(NOBODY) != 0)
        exit(SKIPPED);
    REQUIRE(setuid(0) != 0 && errno == EPERM);
    in_spawned_child(MILLISECONDS(100));
}

/* As setpriv does. */
static void keep_capabilities(void)
{
    if (prctl(PR_SET_KEEPCAPS, 1ul) != 0 || setuid(NOBODY) != 0)
        exit(SKIPPED);
    set_capabilities(1u << CAP_SETGID | 1u << CAP_DAC_OVERRIDE);
    REQUIRE(setgid(NOBODY) == 0);
    in_spawned_child(MILLISECONDS(100));
}

static void drop_capabilities(void)
{
    set_capabilities(0);
    if (setuid(NOBODY) == 0)
        exit(SKIPPED);
    in_spawned_child(MILLISECONDS(100));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {
        {"family", family},
        {"thread-and-child", thread_and_child},
        {"brief-threads", brief_threads},
#ifdef __x86_64__
        {"work-without-a-stack", work_without_a_stack},
#endif
        {"outlive", outlive},
        {"lack-room", lack_room},
        {"spawned", spawned},
        {"executed", executed},
        {"exec-with-signal-pending", exec_with_signal_pending},
        {"exec-in-turn", exec_in_turn},
        {"unblock", unblock},
        {"block-signals", block_signals},
        {"close-everything", close_everything},
        {"use-sigprof", use_sigprof},
        {"leave-main-early", leave_main_early},
        {"swap-libraries", swap_libraries},
        {"enter-user-namespace", enter_user_namespace},
        {"prove-single-threaded", prove_single_threaded},
        {"drop-root", drop_root},
        {"keep-capabilities", keep_capabilities},
        {"drop-capabilities", drop_capabilities},
    };
    words = argv;
    for (size_t i = 0; argc >= 2 && i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            return 0;
        }
    return 2;
}
