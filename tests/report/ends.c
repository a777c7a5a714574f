/* Spins under callers of each kind: main, a thread, a deep recursion, qsort() and exit(). */
#include <pthread.h>
#include <stdlib.h>

static void spin(void)
{
    for (volatile long i = 0; i < 30000000; i++)
        continue;
}

static void *in_thread(void *unused)
{
    spin();
    return unused;
}

static void deep(int levels) /* NOLINT(misc-no-recursion) */
{
    if (levels)
        deep(levels - 1);
    else
        spin();
}

static int compare(const void *left, const void *right)
{
    spin();
    return left != right;
}

static void at_end(void)
{
    spin();
}

int main(void)
{
    spin();
    pthread_t thread;
    pthread_create(&thread, NULL, in_thread, NULL);
    pthread_join(thread, NULL);
    deep(300);
    int numbers[2] = {0};
    qsort(numbers, 2, sizeof *numbers, compare);
    atexit(at_end);
    exit(0);
}
