/*
 * Works only between the kernel's ticks, and then steadily, each for the same CPU time. Prints both
 * times in ms.    dodge one-thread|brief-threads|to-the-end|in-turns
 */
#include <pthread.h>
#include <stdbool.h>
#include <string.h>

#include "tests/sampler/dodge.h"

#define WORK MILLISECONDS(400)

SPINNER(steady)

static void *work_steadily(void *duration)
{
    steady((uintptr_t)duration);
    return NULL;
}

static void call(bool in_a_thread, void *(*function)(void *), uintptr_t argument)
{
    pthread_t thread;
    if (!in_a_thread)
        function((void *)argument);
    else
        REQUIRE(!pthread_create(&thread, NULL, function, (void *)argument) &&
                !pthread_join(thread, NULL));
}

/* Each stretch is too short to stand out by itself. Returns the steady time. */
static uint64_t work_in_turns(void)
{
    uint64_t turns = 0;
    for (; dodged < 3 * WORK; turns++) {
        for (int i = 0; i < 6; i++)
            work_after_a_tick(NULL);
        steady(2 * tick);
    }
    return turns * 2 * tick;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 2);
    bool has_threads = strcmp(argv[1], "brief-threads") == 0;
    bool ends_dodging = strcmp(argv[1], "to-the-end") == 0;
    if (ends_dodging)
        steady(WORK);
    find_ticks();
    uint64_t steadily = WORK;
    if (strcmp(argv[1], "in-turns") == 0)
        steadily = work_in_turns();
    while (dodged < WORK)
        call(has_threads, work_after_a_tick, 0);
    for (int part = 0; part < 20 && !ends_dodging && steadily == WORK; part++)
        call(has_threads, work_steadily, WORK / 20);
    printf("%f %f\n", (double)dodged / 1e6, (double)steadily / 1e6);
}
