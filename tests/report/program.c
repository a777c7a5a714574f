/* Spends its time in an inlined call, some frames deep, and also under a signal handler. */
#include <signal.h>
#include <stdlib.h>

#define SEPARATE __attribute__((noinline))
#define INLINED static inline __attribute__((always_inline))

static volatile unsigned long sink;
static volatile unsigned long rounds;

INLINED void innermost(void)
{
    /* clang-format off */
    for (unsigned long i = 0; i < rounds; i++) sink += i; /* the hot line */
    /* clang-format on */
}

INLINED void middle(void)
{
    innermost(); /* calls innermost */
}

SEPARATE static void leaf(void)
{
    middle(); /* calls middle */
}

SEPARATE static void roomy(void)
{
    volatile char room[200];
    room[rounds % sizeof room] = 1;
    leaf();
    sink += (unsigned long)room[rounds % sizeof room];
}

SEPARATE static void handler(int number)
{
    roomy();
    sink += (unsigned long)number;
}

int main(int argc, char **argv)
{
    rounds = argc > 1 ? strtoul(argv[1], NULL, 10) : 0;
    roomy();
    sigaction(SIGUSR1, &(struct sigaction){.sa_handler = handler}, NULL);
    raise(SIGUSR1);
    return 0;
}
