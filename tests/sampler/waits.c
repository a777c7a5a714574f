/* Waits in one way, and fails if the wait ends as it would not without the sampler.    waits WAY */
#include <dlfcn.h>
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

#include "tests/sampler/spin.h"

#define WAIT_MS 20

SPINNER(work)

static const struct timespec wait_time = {0, WAIT_MS * 1000000};
static sigset_t all, none;
static volatile sig_atomic_t alarms;
static jmp_buf way_out;

static void on_alarm(int number)
{
    (void)number;
    alarms++;
}

static void jump_out(int number)
{
    longjmp(way_out, number);
}

static void set_alarm(void (*handler)(int), int repeat)
{
    struct timeval delay = {0, WAIT_MS * 1000};
    alarms = 0;
    sigaction(SIGALRM, &(struct sigaction){.sa_handler = handler}, NULL);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, repeat ? delay.tv_usec : 0}, delay}, NULL);
}

static void sleeps(void)
{
    REQUIRE(nanosleep(&wait_time, NULL) == 0 && usleep(WAIT_MS * 1000) == 0);
    REQUIRE(clock_nanosleep(CLOCK_MONOTONIC, 0, &wait_time, NULL) == 0);
    REQUIRE(syscall(SYS_clock_nanosleep, CLOCK_MONOTONIC, 0, &wait_time, NULL) == 0);
    sem_t never;
    struct timespec end;
    clock_gettime(CLOCK_REALTIME, &end);
    end.tv_sec += (end.tv_nsec + wait_time.tv_nsec) / 1000000000;
    end.tv_nsec = (end.tv_nsec + wait_time.tv_nsec) % 1000000000;
    REQUIRE(sem_init(&never, 0, 0) == 0 && sem_timedwait(&never, &end) && errno == ETIMEDOUT);
}

static void polls(void)
{
    struct epoll_event event;
    int set = epoll_create1(0);
    REQUIRE(poll(NULL, 0, WAIT_MS) == 0 && ppoll(NULL, 0, &wait_time, &none) == 0);
    REQUIRE(select(0, NULL, NULL, NULL, &(struct timeval){0, WAIT_MS * 1000}) == 0);
    REQUIRE(pselect(0, NULL, NULL, NULL, &wait_time, &none) == 0);
    REQUIRE(epoll_wait(set, &event, 1, WAIT_MS) == 0);
    REQUIRE(epoll_pwait(set, &event, 1, WAIT_MS, &none) == 0);
    REQUIRE(syscall(SYS_epoll_pwait, set, &event, 1, WAIT_MS, &none, _NSIG / 8) == 0);
}

static void sockets(void)
{
    int ends[2];
    char byte;
    struct timeval timeout = {0, WAIT_MS * 1000};
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    REQUIRE(setsockopt(ends[0], SOL_SOCKET, SO_RCVTIMEO, &timeout, sizeof timeout) == 0);
    REQUIRE(read(ends[0], &byte, 1) < 0 && errno == EAGAIN);
    REQUIRE(recv(ends[0], &byte, 1, 0) < 0 && errno == EAGAIN);
}

static void signals(void)
{
    set_alarm(on_alarm, 1);
    REQUIRE(pause() < 0 && alarms);
    sigprocmask(SIG_BLOCK, &all, NULL);
    alarms = 0;
    work(MILLISECONDS(15));
    REQUIRE(sigsuspend(&none) < 0 && alarms);
    work(MILLISECONDS(15));
    int number;
    REQUIRE(sigwait(&all, &number) == 0 && number == SIGALRM);
    REQUIRE(sigwaitinfo(&all, NULL) == SIGALRM);
    int fd = signalfd(-1, &all, 0);
    struct signalfd_siginfo info;
    work(MILLISECONDS(15));
    REQUIRE(read(fd, &info, sizeof info) == sizeof info && info.ssi_signo == SIGALRM);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 0}, {0, 0}}, NULL);
    signal(SIGALRM, SIG_IGN);
    REQUIRE(sigtimedwait(&all, NULL, &wait_time) < 0 && errno == EAGAIN);
    REQUIRE(raise(SIGPROF) == 0 && sigwaitinfo(&all, NULL) == SIGPROF);
}

/* As a foreign function interface does. Brief waits between work give a signal many chances. */
static void past_the_library(void)
{
    int (*own_poll)(void *, nfds_t, int) = dlsym(dlopen("libc.so.6", RTLD_NOW), "poll");
    for (int i = 0; i < 100; i++) {
        work(MILLISECONDS(1) / 2);
        REQUIRE(own_poll(NULL, 0, 1) == 0);
    }
}

static void jump(void)
{
    if (!setjmp(way_out)) {
        set_alarm(jump_out, 1);
        for (;;)
            pause();
    }
    signal(SIGALRM, SIG_IGN);
    sigaddset(&none, SIGALRM);
    sigprocmask(SIG_UNBLOCK, &none, NULL);
    work(MILLISECONDS(100));
}

static void *wait_for_ever(void *started)
{
    pthread_setname_np(pthread_self(), "idler");
    sem_post(started);
    poll(NULL, 0, -1);
    abort();
}

static void leave_a_waiter(void)
{
    pthread_t thread;
    static sem_t started;
    REQUIRE(!sem_init(&started, 0, 0) && !pthread_create(&thread, NULL, wait_for_ever, &started));
    REQUIRE(sem_wait(&started) == 0);
    work(MILLISECONDS(100));
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } ways[] = {
        {"sleeps", sleeps},
        {"polls", polls},
        {"sockets", sockets},
        {"signals", signals},
        {"jump", jump},
        {"past-the-library", past_the_library},
        {"leave-a-waiter", leave_a_waiter},
    };
    sigfillset(&all);
    sigemptyset(&none);
    for (size_t i = 0; argc == 2 && i < sizeof ways / sizeof *ways; i++)
        if (strcmp(argv[1], ways[i].name) == 0) {
            ways[i].play();
            return 0;
        }
    return 2;
}
