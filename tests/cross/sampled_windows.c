/*
 * Generates three loops, logs them, and samples itself while they divide its time 60/30/10. Then
 * starts and stops samplers while threads come and go.    sampled_windows OUTPUT cpu|wall
 */
#include <stdatomic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include "jitsampler.h"
#include "jitwriter.h"

#define REQUIRE(condition)                                                                         \
    ((condition) ? (void)0 : (fprintf(stderr, "line %d: %s\n", __LINE__, #condition), exit(1)))

#define LOOP_SPACING 64
#define STEPS 3000000
#define ENOUGH_SAMPLES 800
#define CYCLES 50

typedef void loop_function(uint64_t steps);

/* push rbp; mov rbp, rsp; again: imul rax, rax; dec rcx; jnz again; pop rbp; ret */
static const unsigned char loop_code[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0x0f, 0xaf, 0xc0,
                                          0x48, 0xff, 0xc9, 0x75, 0xf7, 0x5d, 0xc3};

static atomic_bool done;

static DWORD WINAPI sleep_until_done(void *event)
{
    jitsampler_thread *thread;
    struct jitsampler_thread_options options = {.struct_size = sizeof options, .name = "sleeper"};
    REQUIRE(jitsampler_register_thread(&thread, &options) == 0);
    jitsampler_set_state(thread, JITSAMPLER_STATE_IDLE);
    return WaitForSingleObject(event, INFINITE);
}

static DWORD WINAPI live_briefly(void *unused)
{
    (void)unused;
    jitsampler_thread *thread;
    REQUIRE(jitsampler_register_thread(&thread, NULL) == 0);
    Sleep(1);
    return 0;
}

static void join(HANDLE thread)
{
    REQUIRE(thread && WaitForSingleObject(thread, INFINITE) == 0 && CloseHandle(thread));
}

static DWORD WINAPI start_threads(void *unused)
{
    while (!done)
        join(CreateThread(NULL, 0, live_briefly, unused, 0, NULL));
    return 0;
}

static void run_loops(jitsampler *sampler, jitsampler_thread *self, jitwriter *writer)
{
    static const char *const names[] = {"sixty", "thirty", "ten"};
    static const uint64_t shares[] = {6, 3, 1};
    char *code = VirtualAlloc(NULL, 4096, MEM_COMMIT | MEM_RESERVE, PAGE_EXECUTE_READWRITE);
    REQUIRE(code);
    for (size_t i = 0; i < 3; i++) {
        memcpy(code + i * LOOP_SPACING, loop_code, sizeof loop_code);
        REQUIRE(jitwriter_add(writer, names[i], code + i * LOOP_SPACING, sizeof loop_code) == 0);
    }
    struct jitsampler_counts counts = {.struct_size = sizeof counts};
    while (counts.samples - counts.by_state[JITSAMPLER_STATE_IDLE] < ENOUGH_SAMPLES) {
        for (uint32_t i = 0; i < 3; i++) {
            jitsampler_set_state(self, i);
            ((loop_function *)(uintptr_t)(code + i * LOOP_SPACING))(shares[i] * STEPS);
        }
        REQUIRE(jitsampler_get_counts(sampler, &counts) == 0);
    }
}

static void cycle_samplers(void)
{
    struct jitsampler_options options = {.struct_size = sizeof options,
                                         .flags = JITSAMPLER_WALL_CLOCK | JITSAMPLER_NO_FILE};
    HANDLE starter = CreateThread(NULL, 0, start_threads, NULL, 0, NULL);
    jitsampler *sampler;
    for (int i = 0; i < CYCLES; i++) {
        REQUIRE(jitsampler_start(&sampler, &options) == 0);
        Sleep(1);
        REQUIRE(jitsampler_stop(sampler, NULL) == 0);
    }
    done = true;
    join(starter);
    /* The process must be able to exit while it is being sampled. */
    REQUIRE(jitsampler_start(&sampler, &options) == 0);
}

int main(int argc, char **argv)
{
    REQUIRE(argc == 3);
    struct jitsampler_options options = {
        .struct_size = sizeof options,
        .path = argv[1],
        .flags = strcmp(argv[2], "wall") == 0 ? JITSAMPLER_WALL_CLOCK : JITSAMPLER_APPEND,
    };
    jitsampler_thread *self;
    jitsampler *sampler;
    jitwriter *writer;
    REQUIRE(jitsampler_register_thread(&self, NULL) == 0);
    HANDLE wake = CreateEventW(NULL, TRUE, FALSE, NULL);
    HANDLE sleeper = CreateThread(NULL, 0, sleep_until_done, wake, 0, NULL);
    REQUIRE(jitsampler_start(&sampler, &options) == 0 && jitwriter_open(&writer, NULL) == 0);
    run_loops(sampler, self, writer);
    REQUIRE(jitsampler_stop(sampler, NULL) == 0 && jitwriter_close(writer) == 0);
    SetEvent(wake);
    join(sleeper);
    cycle_samplers();
    return 0;
}
