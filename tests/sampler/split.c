/*
 * Samples itself while it spends its time 60/30/10 in three functions and three states, on a second
 * thread. Runs on every POSIX target.    split OUTPUT cpu|wall MILLISECONDS
 */
#include <pthread.h>
#include <string.h>

#include "jitsampler.h"
#include "tests/sampler/spin.h"

#define ROUNDS 3

SPINNER(sixty)
SPINNER(thirty)
SPINNER(ten)

void asks_for_sample(jitsampler_thread *thread);
void divide_time(jitsampler_thread *thread);
void *work(void *unused);

static jitsampler *sampler;
static uint64_t duration;

/* A sampled sp that is not near this thread's variables was read from the wrong place. */
static void check_sample(void *stack, const struct jitsampler_sample *sample)
{
    if (sample->state != JITSAMPLER_STATE_EXTERNAL &&
        (uintptr_t)stack - sample->registers.sp > 65536)
        abort();
}

__attribute__((noinline)) void asks_for_sample(jitsampler_thread *thread)
{
    jitsampler_set_state(thread, JITSAMPLER_STATE_EXTERNAL);
    REQUIRE(jitsampler_take_sample(sampler, thread) == 0);
}

__attribute__((noinline)) void divide_time(jitsampler_thread *thread)
{
    for (int round = 0; round < ROUNDS; round++) {
        jitsampler_set_state(thread, JITSAMPLER_STATE_RUNNING);
        sixty(duration * 6 / 10 / ROUNDS);
        jitsampler_set_state(thread, JITSAMPLER_STATE_COMPILING);
        thirty(duration * 3 / 10 / ROUNDS);
        jitsampler_set_state(thread, JITSAMPLER_STATE_COLLECTING);
        ten(duration / 10 / ROUNDS);
    }
    REQUIRE(jitsampler_set_period(sampler, JITSAMPLER_ON_DEMAND) == 0);
    asks_for_sample(thread);
    jitsampler_set_state(thread, JITSAMPLER_STATE_IDLE);
}

void *work(void *unused)
{
    char place;
    struct jitsampler_thread_options options = {
        .struct_size = sizeof options,
        .name = "worker",
        .data = (void *)((uintptr_t)&place + 4096),
        .on_sample = check_sample,
    };
    jitsampler_thread *thread;
    REQUIRE(jitsampler_register_thread(&thread, &options) == 0);
    divide_time(thread);
    REQUIRE(jitsampler_unregister_thread(thread) == 0);
    return unused;
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 4);
    duration = MILLISECONDS(strtoul(argv[3], NULL, 10));
    struct jitsampler_options options = {
        .struct_size = sizeof options,
        .path = argv[1],
        .flags = strcmp(argv[2], "wall") == 0 ? JITSAMPLER_WALL_CLOCK : 0,
    };
    REQUIRE(jitsampler_start(&sampler, &options) == 0);
    pthread_t worker;
    REQUIRE(pthread_create(&worker, NULL, work, NULL) == 0 && pthread_join(worker, NULL) == 0);
    struct jitsampler_counts counts = {.struct_size = sizeof counts};
    REQUIRE(jitsampler_stop(sampler, &counts) == 0);
    printf("%llu\n", (unsigned long long)counts.samples);
    return 0;
}
