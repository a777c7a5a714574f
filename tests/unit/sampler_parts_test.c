/* libjitsampler's stack walker, ring and reader of mappings. */
#include <pthread.h>
#include <sched.h>
#include <sys/mman.h>

#include "libjitsampler/cpu.h"
#include "libjitsampler/jitsampler.h"
#include "libjitsampler/linux/maps.h"
#include "libjitsampler/ring.h"
#include "tests/sampler/spin.h"
#include "tests/unit/unit.h"

#define STACK_SIZE 65536 /* whole pages, on any CPU */
#define STACK_WORDS (STACK_SIZE / sizeof(uintptr_t))
#define PRODUCERS 3
#define RECORDS_EACH 30000

static jitsampler_thread *self;
static uintptr_t *stack;

/* A stack with nothing readable on either side. */
static void make_stack(void)
{
    size_t page = STACK_SIZE;
    char *pages = mmap(NULL, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    ck_assert_int_eq(mprotect(pages + page, page, PROT_READ | PROT_WRITE), 0);
    stack = (void *)(pages + page);
    ck_assert_int_eq(jitsampler_register_thread(&self, NULL), 0);
    jitsampler_set_stack(self, stack, page);
}

START_TEST(a_chain_is_followed_to_its_end_or_the_limit)
{
    make_stack();
    for (int i = 1; i <= 5; i++) {
        stack[20 * i + cpu.caller_offset] = (uintptr_t)&stack[20 * (i + 1)];
        stack[20 * (i + (cpu.chain == CHAIN_FROM_SP)) + cpu.return_offset] = 0x10000 * i;
    }
    uintptr_t first = (uintptr_t)&stack[20];
    struct jitsampler_registers registers = {
        .pc = 0x7000, .sp = cpu.chain == CHAIN_FROM_SP ? first : (uintptr_t)stack, .fp = first};
    uint64_t frames[16];
    size_t expected = cpu.chain == CHAIN_NONE ? 1 : 6;
    ck_assert_uint_eq(jitsampler_walk_frame_pointers(self, &registers, frames, 16), expected);
    ck_assert_uint_eq(frames[0], 0x7000);
    for (size_t i = 1; i < expected; i++)
        ck_assert_uint_eq(frames[i], 0x10000 * i);
    ck_assert_uint_eq(jitsampler_walk_frame_pointers(self, &registers, frames, 1), 1);
    jitsampler_set_stack(self, NULL, 0);
    ck_assert_uint_eq(jitsampler_walk_frame_pointers(self, &registers, frames, 16), 1);
    jitsampler_unregister_thread(self);
}

/* Mostly in or just outside the stack, where the checks are needed. */
static uintptr_t wild_value(uint64_t *seed)
{
    *seed = *seed * 6364136223846793005u + 1442695040888963407u;
    uintptr_t number = *seed >> 33;
    switch (number % 8) {
    case 0:
        return (uintptr_t)*seed;
    case 1:
        return (uintptr_t)0 - number / 8 % 256;
    case 2:
        return (uintptr_t)(stack + STACK_WORDS) - 128 + number / 8 % 256;
    case 3:
        return (uintptr_t)stack - 128 + number / 8 % 256;
    default:
        return (uintptr_t)(stack + number / 8 % STACK_WORDS);
    }
}

START_TEST(no_registers_or_stack_contents_make_the_walker_fault)
{
    make_stack();
    uint64_t seed = 1;
    size_t longest = 0;
    for (int round = 0; round < 300; round++) {
        for (size_t i = 0; i < STACK_WORDS; i++)
            stack[i] = wild_value(&seed);
        for (int i = 0; i < 1000; i++) {
            struct jitsampler_registers registers = {1, wild_value(&seed), wild_value(&seed), 0};
            uint64_t frames[64];
            size_t count = jitsampler_walk_frame_pointers(self, &registers, frames, 64);
            longest = count > longest ? count : longest;
        }
    }
    ck_assert(longest < 64 && (longest > 2 || cpu.chain == CHAIN_NONE));
    jitsampler_unregister_thread(self);
}

static struct jsmp_ring ring;

/* A record is its producer's number, then its own number from one to nine times. */
static void *produce(void *producer)
{
    for (uint64_t number = 0; number < RECORDS_EACH; number++) {
        size_t words = 2 + number % 9;
        uint64_t *record;
        while ((record = jsmp_ring_reserve(&ring, words * 8)) == NULL)
            sched_yield();
        record[0] = (uintptr_t)producer;
        for (size_t i = 1; i < words; i++)
            record[i] = number;
        jsmp_ring_commit(record, words * 8);
    }
    return NULL;
}

static void check_record(void *context, const void *bytes, size_t size)
{
    const uint64_t *record = bytes;
    uint64_t *expected = (uint64_t *)context + record[0];
    REQUIRE(size == (2 + *expected % 9) * 8);
    for (size_t i = 1; i < size / 8; i++)
        REQUIRE(record[i] == *expected);
    ++*expected;
}

START_TEST(the_ring_keeps_each_producers_records_whole_and_in_order)
{
    ck_assert(jsmp_ring_init(&ring, 20000) && ring.size == 16384);
    ring.head = ring.tail = SIZE_MAX - 4095; /* the counters wrap around too */
    pthread_t producers[PRODUCERS];
    for (uintptr_t i = 0; i < PRODUCERS; i++)
        ck_assert_int_eq(pthread_create(&producers[i], NULL, produce, (void *)i), 0);
    uint64_t next[PRODUCERS] = {0};
    while (next[0] + next[1] + next[2] < PRODUCERS * RECORDS_EACH) {
        jsmp_ring_release(&ring, jsmp_ring_read(&ring, ring.head, check_record, next));
        sched_yield();
    }
    for (int i = 0; i < PRODUCERS; i++)
        pthread_join(producers[i], NULL);
    ck_assert(ring.head == ring.tail);
    jsmp_ring_free(&ring);
}

static void list_path(void *list, const struct jsmp_mapping *mapping)
{
    fprintf(list, "<%s>", mapping->path);
}

/* Not every kernel lets a program name its memory, so the lines follow proc(5). */
START_TEST(mappings_get_the_names_that_the_kernel_gives_to_perf)
{
    FILE *maps = fopen("maps", "w");
    fputs("1000-2000 rwxp 00000000 00:00 0 \n"
          "2000-3000 rwxp 00000000 00:00 0        [anon:v8]\n"
          "3000-4000 r-xs 00000000 00:01 12       [anon_shmem:code]\n"
          "4000-5000 r-xp 00000000 fe:00 34       /two\\012lines/a\\b c.so\n"
          "5000-6000 r-xp 00000000 00:00 0        [vdso]\n",
          maps);
    ck_assert_int_eq(fclose(maps), 0);
    char paths[100] = "";
    FILE *list = fmemopen(paths, sizeof paths, "w");
    ck_assert_int_eq(jsmp_scan_maps_file("maps", list_path, list), 0);
    fclose(list);
    ck_assert_str_eq(paths, "<><></dev/zero (deleted)></two\nlines/a\\b c.so><[vdso]>");
}

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_chain_is_followed_to_its_end_or_the_limit);
    tcase_add_test(tests, no_registers_or_stack_contents_make_the_walker_fault);
    tcase_add_test(tests, the_ring_keeps_each_producers_records_whole_and_in_order);
    tcase_add_test(tests, mappings_get_the_names_that_the_kernel_gives_to_perf);
}
