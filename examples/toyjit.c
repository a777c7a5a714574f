/*
 * A small but real JIT that shows its code to perf. It compiles a source file, runs main(), moves
 * the code as a compacting collector would, and runs main() again.
 *
 * Every call to libjitwriter is in this file, numbered 1 to 5.
 */
#include <inttypes.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include <jitwriter.h>

#include "compiler.h"

enum {
    ARENA_SIZE = 1 << 20,
    CODE_ALIGNMENT = 64,
    DEFAULT_ARGUMENT = 1000
};

struct arena {
    uint8_t *start;
    size_t used;
};

/* A profiler may change the writer at any time, so code is moved under this lock. */
static pthread_mutex_t code_lock = PTHREAD_MUTEX_INITIALIZER;
static jitwriter *writer;

/* A failure to log costs only names in a profile, so the program goes on. */
static void check_logging(int result)
{
    if (result < 0)
        fprintf(stderr, "toyjit: %s\n", jitwriter_error());
}

static struct arena arena_create(void)
{
    void *start =
        mmap(NULL, ARENA_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start == MAP_FAILED)
        die_of_errno("cannot allocate memory for code");
    return (struct arena){start, 0};
}

static uint8_t *arena_add(struct arena *arena, const uint8_t *code, size_t size, size_t room_after)
{
    uint8_t *place = arena->start + arena->used;
    arena->used += (size + room_after + CODE_ALIGNMENT - 1) / CODE_ALIGNMENT * CODE_ALIGNMENT;
    if (arena->used > ARENA_SIZE)
        die("the program has too much code");
    return memcpy(place, code, size);
}

static void arena_make_executable(const struct arena *arena)
{
    if (mprotect(arena->start, ARENA_SIZE, PROT_READ | PROT_EXEC) != 0)
        die_of_errno("cannot make the code executable");
    __builtin___clear_cache((char *)arena->start, (char *)arena->start + arena->used);
}

static struct jitwriter_function describe(const struct function *function)
{
    const struct assembly *assembly = function->assembly;
    struct jitwriter_function description = {
        .struct_size = sizeof description,
        .name = function->label,
        .code = function->code,
        .size = assembly->size,
        /* The rest is optional. Lines are for `perf annotate` and `perf report --sort srcline`, */
        .lines = assembly->lines,
        .line_count = assembly->line_count,
        /* inlined calls for `perf report --inline`, */
        .inline_sites = assembly->sites,
        .inline_site_count = assembly->site_count,
        .inline_ranges = assembly->ranges,
        .inline_range_count = assembly->range_count,
        /* and unwinding steps for `perf record --call-graph dwarf`. */
        .unwind_steps = assembly->steps,
        .unwind_step_count = assembly->step_count,
    };
    /* `jitdump inject` needs no gap after the code, but `perf inject --jit` does, to unwind. */
    description.room_after = jitwriter_room_needed(&description);
    return description;
}

/* 2. Log each function once its bytes are final, and before it first runs. */
static void log_function(struct function *function)
{
    struct jitwriter_function description = describe(function);
    check_logging(jitwriter_add_function(writer, &description, &function->log_id));
}

static void install(struct function *function, const struct assembly *assembly, struct arena *arena)
{
    function->assembly = malloc(sizeof *assembly);
    if (!function->assembly)
        die_of_errno("cannot allocate memory");
    *function->assembly = *assembly;
    function->code =
        arena_add(arena, assembly->code, assembly->size, describe(function).room_after);
    log_function(function);
}

static struct arena compile_all(struct program *program)
{
    static struct assembly assembly;
    struct arena arena = arena_create();
    for (struct function *function; (function = compile_next(program, &assembly));)
        install(function, &assembly, &arena);
    arena_make_executable(&arena);
    return arena;
}

/* Calls go through `function->code`, so the bytes need no patching. */
static struct arena move_all(struct program *program, struct arena old)
{
    struct arena fresh = arena_create();
    arena_add(&fresh, old.start, old.used, 0);
    for (size_t i = 0; i < program->function_count; i++) {
        struct function *function = &program->functions[i];
        if (function->is_inline)
            continue;
        function->code = fresh.start + (function->code - old.start);
        /* 3. Say where it went. Its name, lines and unwinding data follow it. */
        check_logging(jitwriter_move(writer, function->log_id, function->code));
    }
    arena_make_executable(&fresh);
    munmap(old.start, ARENA_SIZE);
    return fresh;
}

/* 4. `jitdump record -p` has come, and needs the code that exists already; or it has gone. */
static void switch_logging(jitwriter *new_writer, void *context)
{
    struct program *program = context;
    pthread_mutex_lock(&code_lock);
    writer = new_writer;
    for (size_t i = 0; i < program->function_count; i++)
        if (!program->functions[i].is_inline)
            log_function(&program->functions[i]);
    pthread_mutex_unlock(&code_lock);
}

static void run(const struct function *function, int64_t argument)
{
    int64_t (*call)(int64_t) = (int64_t(*)(int64_t))(uintptr_t)function->code;
    int64_t result = call(argument);
    printf("main(%" PRId64 ") = %" PRId64 ", from code at %p\n", argument, result,
           (const void *)function->code);
}

int main(int count, char **arguments)
{
    char *rest = NULL;
    int64_t argument = count == 3 ? strtoll(arguments[2], &rest, 10) : DEFAULT_ARGUMENT;
    if (count < 2 || count > 3 || (rest && (*rest || rest == arguments[2])))
        die("usage: toyjit FILE.toy [NUMBER]");
    static struct program program;
    program.next = tokenize(&program.source, arguments[1]);

    /*
     * 1. Start a dump, unless JITWRITER_ENABLE is 0. Then, and after a failure, the writer is NULL
     * and calls on it do nothing, until a profiler switches logging on.
     */
    setenv("JITWRITER_ENABLE", "1", false);
    struct jitwriter_options options = {.struct_size = sizeof options,
                                        .flags = JITWRITER_IF_ENABLED};
    check_logging(jitwriter_open(&writer, &options));
    struct arena arena = compile_all(&program);
    jitwriter_listener *listener = NULL;
    if (!writer)
        check_logging(jitwriter_listen(&listener, switch_logging, &program));

    const struct function *entry = find_function(&program, "main");
    if (!entry || entry->is_inline)
        die("%s: there is no 'fn main(n)' to run", program.source.path);
    run(entry, argument);
    pthread_mutex_lock(&code_lock);
    arena = move_all(&program, arena);
    pthread_mutex_unlock(&code_lock);
    run(entry, argument);

    /* 5. End the dump. What was logged is safe even if the process never gets here. */
    jitwriter_stop_listening(listener);
    check_logging(jitwriter_close(writer));
    munmap(arena.start, ARENA_SIZE);
    return EXIT_SUCCESS;
}
