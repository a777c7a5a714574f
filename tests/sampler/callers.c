/* Spends time where frame pointers do not lead back to the caller.    callers SCENE */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <linux/futex.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <string.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

#include "tests/sampler/spin.h"

#define WAIT_MS 200
#define SLEEPERS 50

#define CALLER(name)                                                                               \
    void name(void);                                                                               \
    __attribute__((noinline)) void name(void)

SPINNER(work)

static const struct timespec wait_time = {0, WAIT_MS * 1000000};
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

void descend(int depth);
/* NOLINTNEXTLINE(misc-no-recursion) */
__attribute__((noinline)) void descend(int depth)
{
    volatile char room[400];
    room[0] = (char)depth;
    if (depth)
        descend(depth - 1);
    else
        work(MILLISECONDS(100));
    room[1] = room[0];
}

CALLER(deep)
{
    descend(100);
}

CALLER(too_deep)
{
    descend(1000);
}

CALLER(on_coroutine)
{
    descend(3);
}

CALLER(coroutine)
{
    static ucontext_t outside, inside;
    const size_t size = 256 << 10;
    REQUIRE(getcontext(&inside) == 0);
    inside.uc_stack = (stack_t){.ss_sp = malloc(size), .ss_size = size};
    inside.uc_link = &outside;
    makecontext(&inside, on_coroutine, 0);
    REQUIRE(swapcontext(&outside, &inside) == 0);
}

CALLER(in_system_calls)
{
    static char bytes[1 << 18];
    int fd = open("/dev/urandom", O_RDONLY);
    for (uint64_t end = cpu_now() + MILLISECONDS(300); cpu_now() < end;)
        REQUIRE(read(fd, bytes, sizeof bytes) > 0);
}

CALLER(system_calls)
{
    in_system_calls();
    work(MILLISECONDS(100));
}

CALLER(wrapped)
{
    REQUIRE(poll(NULL, 0, WAIT_MS) == 0);
}

/* As a foreign function interface does. */
CALLER(looked_up)
{
    int (*own_poll)(void *, nfds_t, int) = dlsym(dlopen("libc.so.6", RTLD_NOW), "poll");
    REQUIRE(own_poll(NULL, 0, WAIT_MS) == 0);
}

CALLER(in_assembly)
{
    volatile int word[40] = {0};
#ifdef __x86_64__
    long result = SYS_futex;
    register const void *timeout __asm__("r10") = &wait_time;
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(word), "S"(FUTEX_WAIT), "d"(0), "r"(timeout)
                     : "rcx", "r11", "memory");
#else
    long result = syscall(SYS_futex, word, FUTEX_WAIT, 0, &wait_time) ? -errno : 0;
#endif
    REQUIRE(result == -ETIMEDOUT);
}

static void *hold_lock(void *started)
{
    pthread_mutex_lock(&lock);
    pthread_barrier_wait(started);
    nanosleep(&wait_time, NULL);
    pthread_mutex_unlock(&lock);
    return NULL;
}

CALLER(on_a_lock)
{
    static pthread_barrier_t started;
    pthread_t thread;
    pthread_barrier_init(&started, NULL, 2);
    REQUIRE(pthread_create(&thread, NULL, hold_lock, &started) == 0);
    pthread_barrier_wait(&started);
    REQUIRE(pthread_mutex_lock(&lock) == 0);
}

static void *sleep_for_ever(void *unused)
{
    for (;;)
        pause();
    return unused;
}

CALLER(sleepers)
{
    pthread_t thread;
    for (int i = 0; i < SLEEPERS; i++)
        REQUIRE(pthread_create(&thread, NULL, sleep_for_ever, NULL) == 0);
    for (int i = 0; i < 3; i++)
        wrapped();
    raise(SIGKILL);
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        void (*play)(void);
    } scenes[] = {
        {"deep", deep},
        {"too_deep", too_deep},
        {"coroutine", coroutine},
        {"system_calls", system_calls},
        {"wrapped", wrapped},
        {"looked_up", looked_up},
        {"in_assembly", in_assembly},
        {"on_a_lock", on_a_lock},
        {"sleepers", sleepers},
    };
    for (size_t i = 0; argc == 2 && i < sizeof scenes / sizeof *scenes; i++)
        if (strcmp(argv[1], scenes[i].name) == 0) {
            scenes[i].play();
            return 0;
        }
    return 2;
}
