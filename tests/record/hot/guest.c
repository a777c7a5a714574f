/* Spends its time in grind(). With INTERRUPT set, it ends as Ctrl-C would end it. */
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) static unsigned grind(unsigned x)
{
    for (unsigned i = 0; i < 100000; i++)
        x = x * x + i;
    return x;
}

int main(void)
{
    unsigned x = 1;
    for (int i = 0; i < 1000; i++)
        x = grind(x);
    printf("%u\n", x);
    fflush(stdout);
    return getenv("INTERRUPT") ? raise(SIGINT) : 0;
}
