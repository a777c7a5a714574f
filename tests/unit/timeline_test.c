/* The timeline, over processes and dumps that are put together here. */
#include "analysis/timeline_build.h"
#include "tests/unit/unit.h"

#define PID 70u
#define CHILD 71u
#define ARENA UINT64_C(0x100000)
#define ARENA_SIZE 0x10000u
#define SIZE 0x40u

static struct scan scan;
static struct sources sources;
static struct dump dump, map;
static struct warnings warnings;
static struct timeline timeline;

static void map_memory(const char *path, uint64_t inode, uint64_t time)
{
    struct mmap_event event = {.pid = PID,
                               .tid = PID,
                               .start = ARENA,
                               .size = ARENA_SIZE,
                               .identity.inode = inode,
                               .protection = PERFDATA_PROT_EXEC,
                               .path = path};
    processes_add_mapping(&scan.processes, &event, time);
}

static void begin(void)
{
    static char path[] = "jit-70.dump", names[] = "first\0second";
    scan = (struct scan){.first_time = 1, .last_time = 1000, .has_times = true};
    dump = (struct dump){.path = path, .names = names, .header.pid = PID};
    map = dump;
    sources = (struct sources){0};
    warnings = (struct warnings){0};
    processes_add_pid(&scan.processes, PID);
    map_memory("//anon", 0, 10);
}

static void end(void)
{
    timeline_free(&timeline);
    processes_free(&scan.processes);
    warnings_free(&warnings);
    free(sources.list.items);
    free(dump.loads.items);
    free(dump.moves.items);
    free(map.loads.items);
}

/* The first load is named "first", and all others "second". */
static void load(struct dump *into, uint64_t address, uint64_t time)
{
    uint64_t name = into->loads.count ? sizeof "first" : 0;
    *ARRAY_PUSH(&into->loads) = (struct dump_load){
        .offset = name, .time = time, .address = address, .size = SIZE, .pid = PID};
}

static void build(enum clock_kind clock)
{
    processes_finish(&scan.processes);
    uint32_t process = processes_find(&scan.processes, PID, 10);
    *ARRAY_PUSH(&sources.list) = (struct source){.state = SOURCE_USED,
                                                 .process = process,
                                                 .path = dump.path,
                                                 .dump = &dump,
                                                 .clock.kind = clock};
    if (map.loads.count)
        *ARRAY_PUSH(&sources.list) = (struct source){.state = SOURCE_PERF_MAP,
                                                     .process = process,
                                                     .dump = &map,
                                                     .clock.kind = CLOCK_KIND_NONE};
    timeline_build(&timeline, &scan, &sources, &warnings);
}

static struct finding find(uint32_t pid, uint64_t address, uint64_t time)
{
    return timeline_find(&timeline, processes_find(&scan.processes, pid, time), address, time);
}

static uint32_t load_at(uint32_t pid, uint64_t address, uint64_t time)
{
    struct finding found = find(pid, address, time);
    return found.content == CONTENT_FUNCTION ? found.placement->load : NO_INDEX;
}

START_TEST(a_function_holds_its_bytes_until_the_next_takes_them)
{
    load(&dump, ARENA, 100);
    load(&dump, ARENA, 200);
    build(CLOCK_KIND_SAME);
    ck_assert_int_eq(find(PID, ARENA, 9).content, CONTENT_NOTHING);
    ck_assert_int_eq(find(PID, ARENA, 99).content, CONTENT_UNNAMED);
    ck_assert_uint_eq(load_at(PID, ARENA, 100), 0);
    ck_assert_uint_eq(load_at(PID, ARENA + SIZE - 1, 199), 0);
    ck_assert_uint_eq(load_at(PID, ARENA, 200), 1);
    ck_assert_int_eq(find(PID, ARENA + SIZE, 200).content, CONTENT_UNNAMED);
    struct span_bounds bounds = find(PID, ARENA + 1, 150).bounds;
    ck_assert(bounds.from == 100 && bounds.until == 200);
    ck_assert(bounds.start == ARENA && bounds.end == ARENA + SIZE);
}
END_TEST

START_TEST(a_move_leaves_nothing_behind)
{
    load(&dump, ARENA, 100);
    *ARRAY_PUSH(&dump.moves) = (struct dump_move){
        .offset = 1, .time = 200, .old_address = ARENA, .new_address = ARENA + SIZE, .pid = PID};
    build(CLOCK_KIND_SAME);
    ck_assert_uint_eq(load_at(PID, ARENA, 199), 0);
    ck_assert_uint_eq(load_at(PID, ARENA + SIZE, 199), NO_INDEX);
    ck_assert_int_eq(find(PID, ARENA, 200).verdict, VERDICT_GONE);
    ck_assert_uint_eq(load_at(PID, ARENA + SIZE, 200), 0);
}
END_TEST

START_TEST(only_other_memory_ends_a_function)
{
    load(&dump, ARENA, 100);
    map_memory("//anon", 0, 200);
    map_memory("/lib/libc.so", 5, 300);
    map_memory("//anon", 0, 400);
    build(CLOCK_KIND_SAME);
    ck_assert_uint_eq(load_at(PID, ARENA, 250), 0);
    ck_assert_int_eq(find(PID, ARENA, 350).content, CONTENT_FILE);
    ck_assert_int_eq(find(PID, ARENA, 450).verdict, VERDICT_GONE);
}
END_TEST

START_TEST(a_child_has_what_its_parent_had_until_it_execs)
{
    load(&dump, ARENA, 100);
    load(&dump, ARENA, 300);
    processes_add_change(&scan.processes,
                         (struct process_change){200, CHANGE_FORK, CHILD, PID, NULL});
    processes_add_change(&scan.processes,
                         (struct process_change){500, CHANGE_EXEC, CHILD, UNKNOWN_TASK, "sh"});
    build(CLOCK_KIND_SAME);
    ck_assert_uint_eq(load_at(PID, ARENA, 400), 1);
    ck_assert_uint_eq(load_at(CHILD, ARENA, 400), 0);
    ck_assert_int_eq(find(CHILD, ARENA, 600).content, CONTENT_NOTHING);
}
END_TEST

START_TEST(without_a_clock_a_reused_address_has_no_name)
{
    load(&dump, ARENA, 100);
    load(&dump, ARENA, 200);
    load(&dump, ARENA + SIZE, 300);
    build(CLOCK_KIND_NONE);
    ck_assert_int_eq(find(PID, ARENA, 400).verdict, VERDICT_AMBIGUOUS);
    ck_assert_int_eq(find(PID, ARENA, 400).content, CONTENT_UNNAMED);
    ck_assert_uint_eq(load_at(PID, ARENA + SIZE, 50), 2);
}
END_TEST

START_TEST(a_perf_map_names_what_no_dump_does_and_it_lists_once)
{
    load(&dump, ARENA, 100);
    load(&map, ARENA + 2 * (uint64_t)SIZE, 0);
    for (uint64_t i = 0; i < 3; i++)
        load(&map, ARENA + i * SIZE, 0);
    build(CLOCK_KIND_SAME);
    ck_assert_uint_eq(load_at(PID, ARENA, 200), 0);
    struct finding listed = find(PID, ARENA + SIZE, 200);
    ck_assert_int_eq(listed.content, CONTENT_MAP_ENTRY);
    ck_assert_uint_eq(listed.placement->load, 2);
    ck_assert_int_eq(find(PID, ARENA + 2 * (uint64_t)SIZE, 200).content, CONTENT_UNNAMED);
}
END_TEST

void unit_add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, begin, end);
    tcase_add_test(tests, a_function_holds_its_bytes_until_the_next_takes_them);
    tcase_add_test(tests, a_move_leaves_nothing_behind);
    tcase_add_test(tests, only_other_memory_ends_a_function);
    tcase_add_test(tests, a_child_has_what_its_parent_had_until_it_execs);
    tcase_add_test(tests, without_a_clock_a_reused_address_has_no_name);
    tcase_add_test(tests, a_perf_map_names_what_no_dump_does_and_it_lists_once);
}
