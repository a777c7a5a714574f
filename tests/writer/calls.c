/* Uses the API on any platform. It checks what calls return; test_writer_calls.py, the dumps. */
#include "tests/writer/host.h"

static const char bytes[64] = "sixty-four bytes that stand for a function's machine code .....";

/* One CIE with absolute addresses, and one FDE. On a 32-bit CPU the last words are no-ops. */
static const struct {
    uint32_t cie_length, cie_id;
    uint8_t cie[8];
    uint32_t fde_length, cie_pointer;
    uintptr_t start, size;
    uint8_t instructions[4];
} frame = {12,
           0,
           {1, 0, 1, 0x7c, 14, 0x0c, 13, 0},
           8 + 2 * sizeof(void *),
           20,
           0,
           64,
           {0x44, 0x0e, 16, 0}};
#define FRAME_SIZE (28 + 2 * sizeof(void *))

static const struct jitwriter_unwind_step prologue = {.kind = JITWRITER_STEP_STANDARD_PROLOGUE};

static void everything(void)
{
    static const struct jitwriter_line lines[] = {{0, 9, 0, "a.src"},   {0, 10, 3, NULL},
                                                  {8, 20, 0, "b.src"},  {16, 0, 0, NULL},
                                                  {24, 11, 0, "a.src"}, {64, 99, 0, NULL}};
    static const struct jitwriter_inline_site sites[] = {{0, 10, "a.src", "callee"},
                                                         {1, 21, "b.src", "leaf"}};
    static const struct jitwriter_inline_range ranges[] = {{0, 8, 0}, {8, 4, 1}, {12, 4, 2}};
    jitwriter *writer = open_writer(NULL);
    uint64_t id, before = jitwriter_now(writer);
    CHECK_OK(jitwriter_add(writer, "plain", bytes, 5));
    struct jitwriter_function *full = FUNCTION(
        "full", AT(0x10000), 64, .read_from = bytes, .lines = lines, .line_count = COUNT(lines),
        .inline_sites = sites, .inline_site_count = 2, .inline_ranges = ranges,
        .inline_range_count = 3, .eh_frame = &frame, .eh_frame_size = FRAME_SIZE);
    full->room_after = jitwriter_room_needed(full);
    CHECK(jitwriter_add_function(writer, full, &id) == 0 && id != 0);
    CHECK_OK(jitwriter_move(writer, id, AT(0x20000)));
    CHECK_OK(jitwriter_move(writer, id, AT(0x30000)));
    full->name = "cramped";
    full->room_after--;
    CHECK_OK(jitwriter_add_function(writer, full, NULL));
    const struct jitwriter_entry_count counts[] = {{0x10000, id, 1ull << 40}, {0x50000, 0, 7}};
    CHECK_OK(jitwriter_add_entry_counts(writer, counts, 2));
    printf("%llu %llu\n", (unsigned long long)before, (unsigned long long)jitwriter_now(writer));
    CHECK(strcmp(jitwriter_error(), "") == 0);
    CHECK_OK(jitwriter_close(writer));
}

#define REFUSED(code, words, ...)                                                                  \
    CHECK_FAILS(jitwriter_add_function(writer, FUNCTION("bad", bytes, 64, __VA_ARGS__), NULL),     \
                code, words)
#define LINES(...) .lines = (struct jitwriter_line[]){__VA_ARGS__}, .line_count = 2
#define SITE(...)                                                                                  \
    .inline_sites = &(struct jitwriter_inline_site){__VA_ARGS__}, .inline_site_count = 1
#define RANGES(...)                                                                                \
    SITE(0, 1, "f", "g"), .inline_ranges = (struct jitwriter_inline_range[]){__VA_ARGS__},         \
                          .inline_range_count = 2

static void bad_descriptions(jitwriter *writer)
{
    REFUSED(EINVAL, "is NULL", .line_count = 1);
    REFUSED(EINVAL, "lines[1]: its offset is lower", LINES({8, 1, 0, "f"}, {4, 1, 0, "f"}));
    REFUSED(EINVAL, "lines[1]: it is past the end", LINES({8, 1, 0, "f"}, {65, 1, 0, "f"}));
    REFUSED(EINVAL, "lines[0]: it has no file", LINES({0, 1, 0, NULL}, {4, 1, 0, "f"}));
    REFUSED(EINVAL, "lines[0]: its line", LINES({0, 1u << 31, 0, "f"}, {4, 1, 0, "f"}));
    REFUSED(EINVAL, "0xff", LINES({0, 1, 0, "f"}, {4, 1, 0, "\xff"}));
    REFUSED(E2BIG, "limit", .lines = &(struct jitwriter_line){0}, .line_count = 1 << 24);
    REFUSED(EINVAL, "inline_sites[0]: its parent", SITE(1, 1, "f", "g"));
    REFUSED(EINVAL, "inline_sites[0]: it has no name", SITE(0, 1, "f", NULL));
    REFUSED(EINVAL, "inline_ranges[1]: it starts before", RANGES({0, 8, 1}, {7, 1, 1}));
    REFUSED(EINVAL, "inline_ranges[1]: it runs past", RANGES({0, 8, 1}, {8, UINT32_MAX, 1}));
    REFUSED(EINVAL, "inline_ranges[1]: there is no such", RANGES({0, 8, 1}, {8, 1, 2}));
    REFUSED(EINVAL, "not both", .eh_frame = &frame, .eh_frame_size = FRAME_SIZE,
            .unwind_steps = &prologue, .unwind_step_count = 1);
    for (size_t size = 1; size < FRAME_SIZE; size++)
        if (size != sizeof frame.cie_length + frame.cie_length) /* a CIE alone is whole */
            REFUSED(EINVAL, "eh_frame: ", .eh_frame = &frame, .eh_frame_size = size);

    static struct jitwriter_inline_site deep[1025];
    for (uint32_t i = 0; i < COUNT(deep); i++)
        deep[i] = (struct jitwriter_inline_site){i, 1, "f", "g"};
    REFUSED(E2BIG, "inline_sites[1024]", .inline_sites = deep, .inline_site_count = COUNT(deep));
}

static void bad_calls(void)
{
    jitwriter *writer = open_writer(NULL);
    uint64_t id;
    CHECK_OK(add_named(writer, "before", 0x1000, 16, &id));
    CHECK_FAILS(jitwriter_add(writer, NULL, bytes, 1), EINVAL, "no name");
    CHECK_FAILS(jitwriter_add(writer, "", bytes, 1), EINVAL, "no name");
    CHECK_FAILS(jitwriter_add(writer, "bad", NULL, 1), EINVAL, "code is NULL");
    CHECK_FAILS(jitwriter_add(writer, "bad", bytes, 0), EINVAL, "size is 0");
    CHECK_FAILS(jitwriter_add(writer, "bad", bytes, SIZE_MAX), E2BIG, "limit");
    CHECK_FAILS(jitwriter_add(writer, "bad", AT(0x1000), (1u << 30) - 8), E2BIG, "limit");
    CHECK_FAILS(jitwriter_add(writer, "bad", AT(UINTPTR_MAX - 3), 8), EINVAL, "address space");
    static char long_name[(1 << 20) + 2];
    memset(long_name, 'n', sizeof long_name - 1);
    CHECK_FAILS(jitwriter_add(writer, long_name, bytes, 1), E2BIG, "limit of 1048576");
    CHECK_FAILS(jitwriter_move(writer, id + 1, bytes), ENOENT, "no function with the id 2");
    CHECK_FAILS(jitwriter_move(writer, id, NULL), EINVAL, "NULL");
    CHECK_OK(jitwriter_move(writer, 0, bytes));
    CHECK_FAILS(jitwriter_add_entry_counts(writer, &(struct jitwriter_entry_count){1, 5, 1}, 1),
                ENOENT, "id 5");
    CHECK_FAILS(jitwriter_add_entry_counts(writer, NULL, 1), EINVAL, "NULL");
    CHECK_FAILS(jitwriter_add_function(writer, NULL, &id), EINVAL, "NULL");
    CHECK(id == 0);
    bad_descriptions(writer);
    CHECK_OK(add_named(writer, "after", 0x2000, 16, NULL));
    CHECK_OK(jitwriter_close(writer));
}

static void bad_options(void)
{
    jitwriter *writer = (jitwriter *)&writer;
    CHECK_FAILS(jitwriter_open(NULL, NULL), EINVAL, "a place for the writer");
    CHECK_FAILS(jitwriter_open(&writer, &(struct jitwriter_options){0}), EINVAL,
                "struct_size is 0");
    CHECK(!writer);
    CHECK_FAILS(jitwriter_open(&writer, OPTIONS(.mode = 3)), ENOTSUP, "mode 3");
    CHECK_FAILS(jitwriter_open(&writer, OPTIONS(.flags = 1 << 20)), ENOTSUP, "0x100000");
    CHECK_FAILS(jitwriter_open(&writer, OPTIONS(.max_size = 40)), EINVAL, "max_size");
    CHECK_FAILS(jitwriter_open(&writer, OPTIONS(.directory = "absent")), ENOENT,
                "absent: cannot create a dump there");
}

/* Callers built against an earlier or a later header. */
static void struct_sizes(void)
{
    jitwriter *writer = open_writer(&(struct jitwriter_options){sizeof(size_t), .mode = 77});
    struct {
        struct jitwriter_function function;
        uint64_t new_field;
    } later = {*FUNCTION("later", bytes, 8, .timestamp = 12345), 0};
    later.function.struct_size = sizeof later;
    CHECK_OK(jitwriter_add_function(writer, &later.function, NULL));
    later.new_field = 1;
    CHECK_FAILS(jitwriter_add_function(writer, &later.function, NULL), ENOTSUP, "later release");

    struct jitwriter_function *earlier = FUNCTION("earlier", bytes, 8, .line_count = 99);
    earlier->struct_size = offsetof(struct jitwriter_function, read_from);
    CHECK_OK(jitwriter_add_function(writer, earlier, NULL));
    earlier->struct_size++; /* which would cut a pointer */
    CHECK_FAILS(jitwriter_add_function(writer, earlier, NULL), EINVAL, "struct_size");
    earlier->struct_size = offsetof(struct jitwriter_function, size);
    CHECK_FAILS(jitwriter_add_function(writer, earlier, NULL), EINVAL, "struct_size");
    CHECK_OK(jitwriter_close(writer));
}

static void unreadable_code(void)
{
    jitwriter *writer = open_writer(OPTIONS(.mode = JITWRITER_MODE_APPEND));
    char *code = map_before_hole(65536);
    CHECK_OK(add_named(writer, "before", 0x1000, 16, NULL));
    CHECK_FAILS(jitwriter_add(writer, "bad", code + 65536, 16), EFAULT, "read_from");
    CHECK_FAILS(jitwriter_add(writer, "half bad", code, 65536 + 16), EFAULT, "read_from");
    CHECK_OK(add_named(writer, "after", 0x2000, 16, NULL));
    /* It is left open, so that only the failed calls can have tidied up. */
}

static void capped(void)
{
    jitwriter *writer = open_writer(OPTIONS(.max_size = 300000));
    int error, count = 0;
    while ((error = add_named(writer, "large", 0x1000, 1000, NULL)) == 0)
        count++;
    CHECK_FAILS(error, EFBIG, "max_size of 300000");
    while (add_named(writer, "small", 0x1000, 1, NULL) == 0)
        count++;
    printf("%d\n", count);
    CHECK_OK(jitwriter_close(writer));
}

static void paused(void)
{
    jitwriter *writer = open_writer(OPTIONS(.flags = JITWRITER_START_PAUSED));
    uint64_t first, second, dropped = 1;
    CHECK(add_named(writer, "dropped", 0x9000, 16, &dropped) == 0 && dropped == 0);
    CHECK_OK(jitwriter_resume(writer));
    CHECK_OK(add_named(writer, "first", 0x1000, 16, &first));
    CHECK_OK(add_named(writer, "second", 0x2000, 16, &second));
    CHECK_OK(jitwriter_pause(writer));
    CHECK_OK(jitwriter_move(writer, first, AT(0x3000)));
    CHECK_OK(jitwriter_move(writer, second, AT(0x4000)));
    CHECK_OK(jitwriter_move(writer, first, AT(0x5000)));
    CHECK_OK(jitwriter_add_entry_counts(writer, &(struct jitwriter_entry_count){1, 0, 1}, 1));
    CHECK_OK(add_named(writer, "dropped", 0x9000, 16, NULL));
    CHECK_OK(jitwriter_resume(writer));
    CHECK_OK(jitwriter_resume(writer));
    CHECK_OK(add_named(writer, "third", 0x6000, 16, NULL));
    CHECK_OK(jitwriter_close(writer));
}

/* Prints the path or the error, if there is one. Every call must take the writer that results. */
static void if_enabled(void)
{
    jitwriter *writer;
    uint64_t id = 1;
    if (jitwriter_open(&writer, OPTIONS(.flags = JITWRITER_IF_ENABLED)) != 0)
        printf("%s", jitwriter_error());
    CHECK(add_named(writer, "f", 0x1000, 16, &id) == 0 && !id == !writer);
    CHECK(!jitwriter_add(writer, "g", bytes, 1) && !jitwriter_move(writer, 1, bytes));
    /* The functions behind the macros, which other languages call. */
    id = 1;
    CHECK(!(jitwriter_add_function)(writer, FUNCTION("h", bytes, 1, .timestamp = 0), &id));
    CHECK(!id == !writer);
    CHECK(!(jitwriter_add)(writer, "i", bytes, 1) && !(jitwriter_move)(writer, 1, bytes));
    CHECK(!jitwriter_add_entry_counts(writer, &(struct jitwriter_entry_count){1, 0, 1}, 1));
    CHECK(!jitwriter_pause(writer) && !jitwriter_resume(writer));
    CHECK(!jitwriter_now(writer) == !writer && !jitwriter_path(writer) == !writer);
    printf("%s", writer ? jitwriter_path(writer) : "");
    CHECK_OK(jitwriter_close(writer));
}

static void two_writers(void)
{
    jitwriter *first = open_writer(NULL), *second = open_writer(NULL);
    CHECK_OK(add_named(first, "one", 0x1000, 16, NULL));
    CHECK_OK(add_named(second, "two", 0x2000, 16, NULL));
    CHECK_OK(jitwriter_close(first));
    CHECK_OK(add_named(second, "three", 0x3000, 16, NULL));
    CHECK_OK(jitwriter_close(second));
}

/* Either side of what a window can take. */
static void large_functions(void)
{
    jitwriter *writer = open_writer(NULL);
    char *code = map_before_hole(4 << 20);
    for (size_t size = 1000; size < 4 << 20; size = size * 3 / 2 + 1) {
        memset(code, 'l', size);
        CHECK_OK(jitwriter_add(writer, "large", code, size));
        CHECK_OK(add_named(writer, "small", 0x1000, 3, NULL));
    }
    CHECK_OK(jitwriter_close(writer));
}

static uint64_t read_counter(void)
{
    uint64_t ticks = 0;
#if defined(__x86_64__)
    __builtin_ia32_lfence();
    ticks = __builtin_ia32_rdtsc();
#elif defined(__aarch64__)
    __asm__ volatile("isb; mrs %0, cntvct_el0" : "=r"(ticks));
#endif
    return ticks;
}

static void counter_time(void)
{
    jitwriter *writer;
    uint64_t before = read_counter();
    int error = jitwriter_open(&writer, OPTIONS(.flags = JITWRITER_COUNTER_TIME));
    CHECK(error == (before ? 0 : -ENOTSUP));
    CHECK_OK(add_named(writer, "f", 0x1000, 16, NULL));
    CHECK_OK(jitwriter_close(writer));
    printf("%llu %llu\n", (unsigned long long)before, (unsigned long long)read_counter());
}

static void unwind_steps(void)
{
    jitwriter *writer = open_writer(NULL);
    int error = jitwriter_add_function(
        writer, FUNCTION("f", bytes, 64, .unwind_steps = &prologue, .unwind_step_count = 1), NULL);
    if (error)
        CHECK_FAILS(error, ENOTSUP, "pass eh_frame");
    CHECK_OK(jitwriter_close(writer));
}

static void fail_on_own_thread(unsigned number)
{
    CHECK(strcmp(jitwriter_error(), "") == 0);
    char expected[16];
    snprintf(expected, sizeof expected, "mode %u", 10 + number);
    jitwriter *writer;
    for (int i = 0; i < 2000; i++)
        CHECK_FAILS(jitwriter_open(&writer, OPTIONS(.mode = 10 + number)), ENOTSUP, expected);
}

static void messages(void)
{
    CHECK(jitwriter_open(NULL, NULL) != 0);
    start_threads(fail_on_own_thread, 4);
    join_threads();
    CHECK(strstr(jitwriter_error(), "a place for the writer") != NULL);
}

static jitwriter *shared_writer;

static void add_move_and_pause(unsigned number)
{
    for (unsigned i = 0; i < 500; i++) {
        uint64_t id;
        uintptr_t address = 0x100000 * (number + 1) + 16 * i;
        CHECK_OK(jitwriter_add_function(shared_writer,
                                        FUNCTION("f", AT(address), 8, .read_from = bytes), &id));
        CHECK_OK(jitwriter_pause(shared_writer));
        CHECK_OK(jitwriter_move(shared_writer, id, AT(address + 8)));
        CHECK_OK(jitwriter_resume(shared_writer));
    }
}

static void pausing_threads(void)
{
    shared_writer = open_writer(NULL);
    start_threads(add_move_and_pause, 4);
    join_threads();
    CHECK_OK(jitwriter_close(shared_writer));
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"everything", everything},
        {"bad-calls", bad_calls},
        {"bad-options", bad_options},
        {"struct-sizes", struct_sizes},
        {"unreadable", unreadable_code},
        {"capped", capped},
        {"paused", paused},
        {"if-enabled", if_enabled},
        {"two-writers", two_writers},
        {"large", large_functions},
        {"counter-time", counter_time},
        {"unwind-steps", unwind_steps},
        {"messages", messages},
        {"pausing-threads", pausing_threads},
    };
    return run_scenario(scenarios, COUNT(scenarios), argc == 2 ? argv[1] : NULL);
}
