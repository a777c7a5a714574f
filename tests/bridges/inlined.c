/* For lli. `heavy` takes three quarters of the time, and nearly all of it in inlined calls. */
static volatile unsigned sink;

static inline __attribute__((always_inline)) void spin(unsigned rounds)
{
    // clang-format off
    while (rounds--) sink = sink * 31 + rounds; /* the loop */
    // clang-format on
}

static inline __attribute__((always_inline)) void middle(unsigned rounds)
{
    spin(rounds); /* middle calls */
}

__attribute__((noinline)) static void heavy(unsigned rounds)
{
    middle(3 * rounds); /* heavy calls */
}

__attribute__((noinline)) static void light(unsigned rounds)
{
    spin(rounds); /* light calls */
}

int main(int count, char **words)
{
    (void)words;
    for (int i = 0; i < 40; i++) {
        heavy((unsigned)count * 1000000);
        light((unsigned)count * 1000000);
    }
    return 0;
}
