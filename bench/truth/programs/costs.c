/* Known costs for lli. ../plan.py describes the arguments and the output. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define INLINED static inline __attribute__((always_inline))
#define CALLED static __attribute__((noinline))

static volatile unsigned state = 1;

CALLED unsigned spin(unsigned x, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        x = (x ^ (x >> 15)) * 40503 + i;
    return x;
}

INLINED unsigned cost_major(unsigned x, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        x = (x ^ (x >> 13)) * 40505 + i;
    return x;
}

INLINED unsigned cost_minor(unsigned x, unsigned count)
{
    for (unsigned i = 0; i < count; i++)
        x = (x ^ (x >> 11)) * 40507 + i;
    return x;
}

CALLED void inlining(unsigned major, unsigned minor)
{
    unsigned x = state;
    for (int i = 0; i < 10000; i++)
        x = cost_minor(cost_major(x, major), minor);
    state = x;
}

CALLED unsigned descend(unsigned depth) /* NOLINT(misc-no-recursion) */
{
    return depth ? descend(depth - 1) * 3 ^ depth : spin(state, 5000000);
}

CALLED void cost_deep(void)
{
    state = descend(100);
}

CALLED void cost_seldom(void)
{
    state = spin(state, 10000000);
}

CALLED void cost_syscalls(int source)
{
    char buffer[4096];
    for (int i = 0; i < 500; i++)
        state = (unsigned)read(source, buffer, sizeof buffer);
}

CALLED void cost_waiting(void)
{
    state = (unsigned)nanosleep(&(struct timespec){.tv_nsec = 23000000}, NULL);
}

static void step(const char *name, int source)
{
    if (!strcmp(name, "major"))
        inlining(500, 0);
    else if (!strcmp(name, "minor"))
        inlining(0, 500);
    else if (!strcmp(name, "deep"))
        cost_deep();
    else if (!strcmp(name, "seldom"))
        cost_seldom();
    else if (!strcmp(name, "syscalls"))
        cost_syscalls(source);
    else
        cost_waiting();
}

static long long now(clockid_t clock)
{
    struct timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec * 1000000000LL + time.tv_nsec;
}

int main(int argc, char **argv)
{
    clockid_t clock = strcmp(argv[1], "wall") ? CLOCK_THREAD_CPUTIME_ID : CLOCK_MONOTONIC;
    int source = open("/dev/urandom", O_RDONLY);
    for (int i = 2; i < argc; i++) {
        char *colon = strchr(argv[i], ':');
        *colon = '\0';
        long long length = strtoll(colon + 1, NULL, 10), start = now(clock), spent = 0;
        for (; spent < length; spent = now(clock) - start)
            step(argv[i], source);
        printf("spent %s %lld\n", argv[i], spent);
    }
    return 0;
}
