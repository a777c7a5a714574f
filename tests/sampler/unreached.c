/*
 * Works for 200 ms where the sampler is, and for 200 ms where it is not.
 *     unreached SCENE | storm PID NEXT | exec COMMAND... | raw COMMAND... | system LINE
 * With -DLIBRARY, this is the library that works before and after main().
 */
#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#include "tests/sampler/spin.h"

#define SHARE_MS 200
#define BRIEF_THREADS 100
#define CROWD 600
#define CROWD_MS 5
#define KILLED_RUNS 5
#define STORM_CALLS 40000
#define CLONE_STACK_SIZE (256 << 10)

SPINNER(beyond)

#ifdef LIBRARY
__attribute__((constructor, destructor)) static void around_main(void)
{
    beyond(MILLISECONDS(SHARE_MS / 2));
}
#else
SPINNER(within)

static sem_t done;

static void on_timer(union sigval unused)
{
    (void)unused;
    beyond(MILLISECONDS(SHARE_MS));
    sem_post(&done);
}

static void in_timer_thread(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_THREAD, .sigev_notify_function = on_timer};
    timer_t timer;
    REQUIRE(sem_init(&done, 0, 0) == 0 && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0);
    REQUIRE(timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = 1}, NULL) == 0);
    while (sem_wait(&done) != 0)
        continue;
}

static int work_and_end(void *unused)
{
    beyond(MILLISECONDS(SHARE_MS));
    return unused != NULL;
}

static void in_clone(void)
{
    static _Alignas(16) char stack[CLONE_STACK_SIZE];
    REQUIRE(clone(work_and_end, stack + sizeof stack, SIGCHLD, NULL) > 0 && wait(NULL) > 0);
}

static void in_grandchild(void)
{
    for (int generation = 0; generation < 2; generation++)
        if (fork()) {
            REQUIRE(wait(NULL) > 0);
            if (generation)
                _exit(0);
            return;
        }
    _exit(work_and_end(NULL));
}

static void *work_briefly(void *unused)
{
    within(MILLISECONDS(SHARE_MS) / BRIEF_THREADS);
    return unused;
}

static void *work_on(void *unused)
{
    within(MILLISECONDS(SHARE_MS - SHARE_MS / 4));
    return unused;
}

/* Makes more news than one CPU's ring holds, and then runs `next`, which the recorder misses. */
static void exec_unheard(char *recorder, const char *next)
{
    cpu_set_t here = {0};
    CPU_SET((size_t)sched_getcpu(), &here);
    REQUIRE(sched_setaffinity(0, sizeof here, &here) == 0);
    void *page = mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(kill((pid_t)strtol(recorder, NULL, 10), SIGSTOP) == 0);
    for (int i = 0; i < STORM_CALLS; i++)
        mprotect(page, 1, i % 2 ? PROT_READ : PROT_READ | PROT_EXEC);
    execl(next, next, "resume", recorder, (char *)NULL);
}

static void *work_in_crowd(void *start)
{
    pthread_barrier_wait(start);
    beyond(MILLISECONDS(CROWD_MS));
    return NULL;
}

static void in_crowd(void)
{
    pthread_t threads[CROWD];
    pthread_barrier_t start;
    REQUIRE(pthread_barrier_init(&start, NULL, CROWD) == 0);
    for (int i = 0; i < CROWD; i++)
        REQUIRE(pthread_create(&threads[i], NULL, work_in_crowd, &start) == 0);
    for (int i = 0; i < CROWD; i++)
        pthread_join(threads[i], NULL);
}

static void in_thread(void *(*routine)(void *))
{
    pthread_t thread;
    REQUIRE(pthread_create(&thread, NULL, routine, NULL) == 0 && pthread_join(thread, NULL) == 0);
}

int main(int argc, char **argv)
{
    REQUIRE(argc >= 2);
    if (strcmp(argv[1], "storm") == 0) {
        beyond(MILLISECONDS(SHARE_MS));
        exec_unheard(argv[2], argv[3]);
    } else if (strcmp(argv[1], "exec") == 0) {
        REQUIRE(execvp(argv[2], argv + 2) == 0);
    } else if (strcmp(argv[1], "raw") == 0) {
        REQUIRE(syscall(SYS_execve, argv[2], argv + 2, environ) == 0);
    } else if (strcmp(argv[1], "system") == 0) {
        REQUIRE(clearenv() == 0 && system(argv[2]) == 0); // NOLINT(cert-env33-c)
    } else if (strcmp(argv[1], "resume") == 0) {
        REQUIRE(kill((pid_t)strtol(argv[2], NULL, 10), SIGCONT) == 0);
        within(MILLISECONDS(SHARE_MS / 4));
        in_thread(work_on);
    } else if (strcmp(argv[1], "killed") == 0) {
        within(MILLISECONDS(SHARE_MS / KILLED_RUNS));
        raise(SIGKILL);
    } else if (strcmp(argv[1], "beyond") == 0) {
        beyond(MILLISECONDS(SHARE_MS));
    } else if (strcmp(argv[1], "crowd") == 0) {
        in_crowd();
    } else if (strcmp(argv[1], "grandchild") == 0) {
        in_grandchild();
    } else {
        for (int i = 0; i < BRIEF_THREADS; i++)
            in_thread(work_briefly);
    }
    if (strcmp(argv[1], "timer") == 0)
        in_timer_thread();
    if (strcmp(argv[1], "clone") == 0)
        in_clone();
    return 0;
}
#endif
