/* Runs real x86-64 code, for perf to sample. Without a frame pointer, only our tables unwind it. */
#include <elf.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tests/writer/host.h"

#define ARENA_SIZE 65536

/* push rbx; sub rsp, 32; call rsi; add rsp, 32; pop rbx; ret */
static const uint8_t outer_code[] = {0x53, 0x48, 0x83, 0xec, 0x20, 0xff, 0xd6,
                                     0x48, 0x83, 0xc4, 0x20, 0x5b, 0xc3};
static const struct jitwriter_unwind_step outer_steps[] = {
    {1, JITWRITER_STEP_PUSH, JITWRITER_RBX, 0},
    {5, JITWRITER_STEP_GROW, 0, 32},
    {11, JITWRITER_STEP_GROW, 0, -32},
    {12, JITWRITER_STEP_POP, JITWRITER_RBX, 0},
};

/* push rbp; mov rbp, rsp; sub rsp, 64; 1: dec rdi; jnz 1b; leave; ret */
static const uint8_t inner_code[] = {0x55, 0x48, 0x89, 0xe5, 0x48, 0x83, 0xec, 0x40,
                                     0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc9, 0xc3};
static const struct jitwriter_unwind_step inner_steps[] = {
    {0, JITWRITER_STEP_STANDARD_PROLOGUE, 0, 0},
    {14, JITWRITER_STEP_FRAME_GONE, 0, 0},
};

static uint8_t *arena;
static jitwriter *writer;

static uint64_t emit(struct jitwriter_function *function)
{
    memcpy((void *)function->code, function->read_from, function->size);
    uint64_t id;
    CHECK_OK(jitwriter_add_function(writer, function, &id));
    return id;
}

static uint64_t emit_inner(const char *name, uint8_t *code, size_t room)
{
    /* The loop is in the last entry, which perf would give no code if left to itself. */
    static const struct jitwriter_line lines[] = {
        {0, 10, 0, "outer.src"}, {4, 0, 0, NULL}, {8, 42, 0, "inner.src"}};
    static const struct jitwriter_inline_site site = {0, 11, "outer.src", "inlined"};
    static const struct jitwriter_inline_range range = {8, 5, 1};
    return emit(FUNCTION(name, code, sizeof inner_code, .read_from = inner_code, .lines = lines,
                         .line_count = 3, .inline_sites = &site, .inline_site_count = 1,
                         .inline_ranges = &range, .inline_range_count = 1,
                         .unwind_steps = inner_steps, .unwind_step_count = 2, .room_after = room));
}

/* Returns the first address that other code may have. */
static uint8_t *emit_outer(uint8_t *code, int leave_room)
{
    struct jitwriter_function *outer =
        FUNCTION("outer", code, sizeof outer_code, .read_from = outer_code,
                 .unwind_steps = outer_steps, .unwind_step_count = 4);
    outer->room_after = leave_room ? jitwriter_room_needed(outer) : 0;
    emit(outer);
    return code + outer->size + outer->room_after;
}

__attribute__((noinline)) static void spin(const uint8_t *outer, const uint8_t *inner)
{
    void (*call)(long, const void *);
    memcpy(&call, &outer, sizeof call);
    for (clock_t start = clock(); clock() - start < CLOCKS_PER_SEC / 8;)
        call(5000000, inner);
}

static void stacks(void)
{
    uint8_t *inner = emit_outer(arena, 1);
    emit_inner("inner", inner, 4096);
    /* Enough to move the window several times. */
    for (unsigned i = 0; i < 3; i++)
        CHECK_OK(jitwriter_add(writer, "cold", map_before_hole(1 << 18), 1 << 18));
    spin(arena, inner);
}

/* The older function lies just where the newer one's unwinding data would be mapped. */
static void neighbours(void)
{
    emit_inner("inner", arena + 16, 0);
    emit_outer(arena, 0);
    spin(arena, arena + 16);
}

/* Every function claims room, though another follows at once, logged before or after it. */
static void packed(void)
{
    emit_inner("second", arena + 32, 4096);
    emit_inner("first", arena + 16, 4096);
    emit_inner("third", arena + 48, 4096);
    emit_outer(arena, 1);
    for (size_t offset = 16; offset <= 48; offset += 16)
        spin(arena, arena + offset);
}

/* Code that nobody logs runs where freed code lay, in memory that was mapped anew. */
static void freed(void)
{
    emit_outer(arena, 1);
    uint8_t *page = arena + 4096;
    CHECK_OK(jitwriter_remove(writer, emit_inner("never_run", page, 0)));
    CHECK(mmap(page, 4096, PROT_READ | PROT_WRITE | PROT_EXEC,
               MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0) == page);
    memcpy(page, inner_code, sizeof inner_code);
    spin(arena, page);
}

/* A function is dropped in the place of one that was logged, and another stays. */
static void overwrite_after(void (*stop_logging)(void))
{
    emit_outer(arena, 1);
    emit_inner("kept", arena + 1024, 0);
    emit_inner("never_run", arena + 2048, 0);
    stop_logging();
    jitwriter_add(writer, "dropped", arena + 2048, sizeof inner_code);
    spin(arena, arena + 2048);
    spin(arena, arena + 1024);
}

static void pause_writer(void)
{
    CHECK_OK(jitwriter_pause(writer));
}

static void fill_dump(void)
{
    while (jitwriter_add(writer, "filling", arena + 8192, 1) == 0)
        continue;
}

static void pause_in_child(void)
{
    if (fork() != 0) {
        wait(NULL);
        _exit(0);
    }
    pause_writer();
}

static void resumed(void)
{
    overwrite_after(pause_writer);
    CHECK_OK(jitwriter_resume(writer));
}

static void never_resumed(void)
{
    overwrite_after(pause_writer);
    _exit(0);
}

static void paused_child(void)
{
    overwrite_after(pause_in_child);
    _exit(0);
}

static void full(void)
{
    CHECK_OK(jitwriter_close(writer));
    writer = open_writer(OPTIONS(.max_size = 4096));
    overwrite_after(fill_dump);
}

static void with_text(void)
{
    static const char text[] = "SELECT count(*)\nFROM planets WHERE moons > 2\n";
    static const struct jitwriter_line lines[] = {{0, 1, 0, "query: 1"}, {8, 2, 0, NULL}};
    emit_outer(arena, 1);
    CHECK_OK(jitwriter_add_source(writer, "query: 1", text, strlen(text)));
    emit(FUNCTION("query", arena + 1024, sizeof inner_code, .read_from = inner_code, .lines = lines,
                  .line_count = 2));
    spin(arena, arena + 1024);
}

/* Loads code.o, whose first section of code must start with a function and need no relocation. */
static void object(void)
{
    static _Alignas(8) uint8_t bytes[ARENA_SIZE / 2];
    FILE *file = fopen("code.o", "rb");
    CHECK(file != NULL);
    size_t size = fread(bytes, 1, sizeof bytes, file);
    fclose(file);
    Elf64_Shdr *text = (void *)(bytes + ((Elf64_Ehdr *)(void *)bytes)->e_shoff);
    while (!(text->sh_flags & SHF_EXECINSTR) || !text->sh_size)
        text++;
    text->sh_addr = (uintptr_t)memcpy(arena + 1024, bytes + text->sh_offset, text->sh_size);
    struct jitwriter_object given = {.struct_size = sizeof given, .bytes = bytes, .size = size};
    CHECK_OK(jitwriter_add_object(writer, &given, NULL));
    emit_outer(arena, 1);
    spin(arena, arena + 1024);
}

static void moved(void)
{
    emit_outer(arena, 1);
    uint64_t id = emit_inner("moved", arena + 1024, 0);
    memcpy(arena + 2048, inner_code, sizeof inner_code);
    CHECK_OK(jitwriter_move(writer, id, arena + 2048));
    spin(arena, arena + 2048);
    jitwriter *first = writer;
    writer = open_writer(NULL);
    emit_inner("second_writers", arena + 1024, 0);
    CHECK_OK(jitwriter_close(first));
    spin(arena, arena + 1024);
}

static void forked(void)
{
    emit_outer(arena, 1);
    uint64_t id = emit_inner("inherited", arena + 1024, 0);
    emit_inner("run_by_silent_child", arena + 4096, 0);
    if (fork() == 0) {
        spin(arena, arena + 4096);
        return;
    }
    if (fork() == 0) {
        emit_inner("childs_own", arena + 3072, 0);
        memcpy(arena + 2048, inner_code, sizeof inner_code);
        CHECK_OK(jitwriter_move(writer, id, arena + 2048));
        CHECK_OK(mprotect(arena, ARENA_SIZE, PROT_READ | PROT_EXEC));
        spin(arena, arena + 2048);
        spin(arena, arena + 3072);
        return;
    }
    for (int status; wait(&status) > 0;)
        CHECK(status == 0);
}

/* A worker for perf to attach to. It logs nothing, prints its pid, and runs until killed. */
static void worker(void)
{
    CHECK_OK(jitwriter_close(writer));
    writer = open_writer(OPTIONS(.flags = JITWRITER_DUMP_AT_FORK));
    emit_outer(arena, 1);
    emit_inner("inherited", arena + 1024, 0);
    if (fork() != 0)
        return;
    alarm(120);
    dprintf(STDOUT_FILENO, "%d\n", (int)getpid());
    for (;;)
        spin(arena, arena + 1024);
}

static void killed(void)
{
    stacks();
    kill_this_process();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"stacks", stacks},
        {"neighbours", neighbours},
        {"moved", moved},
        {"forked", forked},
        {"worker", worker},
        {"killed", killed},
        {"packed", packed},
        {"freed", freed},
        {"with-text", with_text},
        {"object", object},
        {"resumed", resumed},
        {"never-resumed", never_resumed},
        {"paused-child", paused_child},
        {"full", full},
    };
    arena = mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
                 -1, 0);
    CHECK(arena != MAP_FAILED);
    writer = open_writer(NULL);
    run_scenario(scenarios, COUNT(scenarios), argc == 2 ? argv[1] : NULL);
    return jitwriter_close(writer);
}
