/* The sample walk, over small recordings in the pipe format. */
#include <stdio.h>

#include "analysis/sample_walk.h"
#include "analysis/warning_kinds.h"
#include "tests/unit/unit.h"

#define PID 70u
#define IN_KERNEL UINT64_C(0xffffffff81000010)
#define USER PERFDATA_CONTEXT_USER
#define KERNEL PERFDATA_CONTEXT_KERNEL
#define DEFERRED PERFDATA_CONTEXT_USER_DEFERRED
#define LONG_CHAIN 600u

#define WORDS(...)                                                                                 \
    buffer_bytes(&bytes, (uint64_t[]){__VA_ARGS__}, sizeof((uint64_t[]){__VA_ARGS__}))
#define SAMPLE(mode, ip, tid, time, period, ...)                                                   \
    do {                                                                                           \
        size_t start = record_begin(&bytes, PERFDATA_SAMPLE, PERFDATA_MISC_##mode);                \
        WORDS(ip);                                                                                 \
        add_task_and_time(tid, time);                                                              \
        WORDS(period, __VA_ARGS__);                                                                \
        record_end(&bytes, start);                                                                 \
    } while (0)
#define NEXT_HAS(unwinder, ...)                                                                    \
    assert_next(unwinder, (uint64_t[]){__VA_ARGS__},                                               \
                sizeof((uint64_t[]){__VA_ARGS__}) / sizeof(uint64_t))

static struct buffer bytes;
static struct scan scan;
static struct warnings warnings;
static struct error error;
static struct sample_walk walk;

static void begin_recording(uint64_t more_fields)
{
    struct perfdata_attr attr = {
        .size = sizeof attr,
        .sample_type = PERFDATA_SAMPLE_IP | PERFDATA_SAMPLE_TID | PERFDATA_SAMPLE_TIME |
                       PERFDATA_SAMPLE_PERIOD | PERFDATA_SAMPLE_CALLCHAIN | more_fields,
        .branch_sample_type =
            more_fields & PERFDATA_SAMPLE_BRANCH_STACK ? PERFDATA_BRANCH_CALL_STACK : 0,
    };
    attr.flags[PERFDATA_FLAG_SAMPLE_ID_ALL / 8] =
        PERFDATA_FLAG_MASK(PERFDATA_FLAG_SAMPLE_ID_ALL, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    WORDS(PERFDATA_MAGIC, 2 * sizeof(uint64_t));
    size_t start = record_begin(&bytes, PERFDATA_HEADER_ATTR, 0);
    buffer_bytes(&bytes, &attr, sizeof attr);
    record_end(&bytes, start);
}

static void add_task_and_time(uint32_t tid, uint64_t time)
{
    buffer_u32(&bytes, PID);
    buffer_u32(&bytes, tid);
    WORDS(time);
}

/* Its addresses are `first`, twice that, and so on. */
static void add_deferred_chain(uint32_t tid, uint64_t time, uint64_t cookie, uint64_t first,
                               uint64_t count)
{
    size_t start = record_begin(&bytes, PERFDATA_CALLCHAIN_DEFERRED, PERFDATA_MISC_USER);
    WORDS(cookie, count);
    for (uint64_t i = 1; i <= count; i++)
        WORDS(first * i);
    add_task_and_time(tid, time);
    record_end(&bytes, start);
}

static void begin_walk(void)
{
    FILE *file = fopen("perf.data", "w");
    ck_assert(file && fwrite(bytes.items, bytes.count, 1, file) == 1 && fclose(file) == 0);
    ck_assert(scan_open(&scan, &(struct scan_options){.path = "perf.data"}, &warnings, &error));
    walk = sample_walk_begin(&scan, 0, scan.recording.end, &warnings, &error);
}

static void end_walk(void)
{
    ck_assert(!sample_walk_next(&walk));
    ck_assert(sample_walk_end(&walk));
    scan_close(&scan);
    warnings_free(&warnings);
    free(bytes.items);
    bytes = (struct buffer){0};
}

static void assert_next(stack_unwinder *unwinder, const uint64_t *addresses, size_t count)
{
    ck_assert(sample_walk_next(&walk));
    sample_walk_read_frames(&walk, unwinder, NULL);
    ck_assert_uint_eq(walk.frames.count, count);
    for (size_t i = 0; i < count; i++) {
        ck_assert_uint_eq(walk.frames.items[i].address, addresses[i]);
        ck_assert_uint_eq(walk.frames.items[i].space,
                          addresses[i] >= IN_KERNEL ? SPACE_KERNEL : walk.process);
    }
}

START_TEST(a_sample_has_its_time_thread_weight_and_process)
{
    begin_recording(0);
    SAMPLE(USER, 0x100, 71, 10, 250, 0);
    size_t exec = record_begin(&bytes, PERFDATA_COMM, PERFDATA_MISC_COMM_EXEC);
    add_task_and_time(PID, 0);
    add_task_and_time(PID, 15);
    record_end(&bytes, exec);
    SAMPLE(USER, 0x200, PID, 20, 0, 0);
    SAMPLE(USER, 0x300, PID, 0, 1, 0);
    begin_walk();
    NEXT_HAS(NULL, 0x100);
    ck_assert(walk.time == 10 && walk.fields.tid == 71 && walk.weight == 250);
    uint32_t before_exec = walk.process;
    NEXT_HAS(NULL, 0x200);
    ck_assert(walk.time == 20 && walk.weight == 1 && walk.process != before_exec);
    NEXT_HAS(NULL, 0x300);
    ck_assert_uint_eq(walk.time, 20);
    end_walk();
}
END_TEST

START_TEST(callers_are_looked_up_before_their_return_addresses)
{
    begin_recording(0);
    SAMPLE(KERNEL, IN_KERNEL, PID, 10, 1, 7, KERNEL, IN_KERNEL, IN_KERNEL + 9, USER, 0x100, 0x200,
           0);
    SAMPLE(KERNEL, IN_KERNEL, PID, 11, 1, 2, USER, 0x100);
    begin_walk();
    NEXT_HAS(NULL, IN_KERNEL, IN_KERNEL + 8, 0x100, 0x1ff);
    NEXT_HAS(NULL, IN_KERNEL, 0x100);
    end_walk();
}
END_TEST

START_TEST(a_mark_after_user_frames_came_off_the_stack_and_ends_the_chain)
{
    begin_recording(0);
    SAMPLE(USER, 0x100, PID, 10, 1, 4, USER, 0x100, UINT64_MAX, 0x200);
    SAMPLE(USER, 0x100, PID, 11, 1, 4, USER, 0x100, KERNEL, IN_KERNEL);
    SAMPLE(USER, 0x100, PID, 12, 1, 4, USER, 0x100, USER, 0x200);
    begin_walk();
    for (int i = 0; i < 3; i++)
        NEXT_HAS(NULL, 0x100);
    end_walk();
}
END_TEST

START_TEST(a_deferred_chain_is_joined_by_thread_and_cookie)
{
    begin_recording(0);
    for (uint32_t tid = 71; tid <= 74; tid++)
        SAMPLE(KERNEL, IN_KERNEL, tid, 10, 1, 4, KERNEL, IN_KERNEL, DEFERRED, 5);
    add_deferred_chain(71, 30, 5, 0x100, 2);
    add_deferred_chain(72, 31, 5, 0x700, 1);
    add_deferred_chain(73, 32, 6, 0x900, 1);
    add_deferred_chain(74, 33, 5, 0x10, LONG_CHAIN);
    begin_walk();
    NEXT_HAS(NULL, IN_KERNEL, 0x100, 0x1ff);
    ck_assert(walk.time == 10 && walk.deferred_time == 30);
    NEXT_HAS(NULL, IN_KERNEL, 0x700);
    NEXT_HAS(NULL, IN_KERNEL);
    ck_assert(sample_walk_next(&walk));
    sample_walk_read_frames(&walk, NULL, NULL);
    ck_assert_uint_eq(ARRAY_LAST(&walk.frames)->address, 0x10 * LONG_CHAIN - 1);
    end_walk();
}
END_TEST

START_TEST(a_branch_stack_gives_the_callers)
{
    begin_recording(PERFDATA_SAMPLE_BRANCH_STACK);
    SAMPLE(USER, 0x108, PID, 10, 1, 0, 2, 0x210, 0x100, 0, 0x310, 0x200, 0);
    SAMPLE(KERNEL, IN_KERNEL, PID, 11, 1, 0, 1, 0x210, 0x100, 0);
    begin_walk();
    NEXT_HAS(NULL, 0x108, 0x210, 0x310);
    NEXT_HAS(NULL, IN_KERNEL, 0x100, 0x210);
    end_walk();
}
END_TEST

static void take_words_as_frames(void *context, struct sample_walk *sample)
{
    (void)context;
    for (struct cursor stack = sample->fields.stack; stack.left;)
        sample_walk_add_frame(sample, sample->process, cursor_u64(&stack));
}

START_TEST(a_copied_stack_goes_to_the_unwinder_unless_the_chain_has_user_frames)
{
    begin_recording(PERFDATA_SAMPLE_REGS_USER | PERFDATA_SAMPLE_STACK_USER);
    SAMPLE(USER, 0x100, PID, 10, 1, 0, PERFDATA_REGS_ABI_64, 16, 0x100, 0x200, 16);
    SAMPLE(KERNEL, IN_KERNEL, PID, 11, 1, 0, PERFDATA_REGS_ABI_64, 16, 0x100, 0x200, 8);
    SAMPLE(USER, 0x100, PID, 12, 1, 0, PERFDATA_REGS_ABI_64, 16, 0x100, 0x200, 16);
    SAMPLE(USER, 0x100, PID, 13, 1, 2, USER, 0x100, PERFDATA_REGS_ABI_64, 8, 0x200, 8);
    begin_walk();
    NEXT_HAS(take_words_as_frames, 0x100, 0x200);
    NEXT_HAS(take_words_as_frames, IN_KERNEL, 0x100);
    NEXT_HAS(NULL, 0x100);
    NEXT_HAS(take_words_as_frames, 0x100);
    end_walk();
}
END_TEST

START_TEST(a_damaged_sample_is_skipped_with_a_warning)
{
    begin_recording(0);
    SAMPLE(USER, 0x100, PID, 10, 1, 9, USER);
    SAMPLE(USER, 0x200, PID, 11, 1, 0);
    begin_walk();
    NEXT_HAS(NULL, 0x200);
    ck_assert_uint_eq(warnings_count(&warnings, &warning_unreadable_sample), 1);
    end_walk();
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_test(tests, a_sample_has_its_time_thread_weight_and_process);
    tcase_add_test(tests, callers_are_looked_up_before_their_return_addresses);
    tcase_add_test(tests, a_mark_after_user_frames_came_off_the_stack_and_ends_the_chain);
    tcase_add_test(tests, a_deferred_chain_is_joined_by_thread_and_cookie);
    tcase_add_test(tests, a_branch_stack_gives_the_callers);
    tcase_add_test(tests, a_copied_stack_goes_to_the_unwinder_unless_the_chain_has_user_frames);
    tcase_add_test(tests, a_damaged_sample_is_skipped_with_a_warning);
}
