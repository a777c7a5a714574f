#include "agents/jvm/hotspot_frames.h"

#include <jitwriter.h>
#include <string.h>

#include "agents/jvm/patterns.h"
#include "agents/jvm/vm_structs.h"

#define LONGEST_EXIT 48u /* from the interpreter's `leave` to its jump */
#define IN_RAX (FRAME_IN_REGISTER + JITWRITER_RAX)

static bool map_prologue(struct frame_map *map)
{
    size_t at = find(map, 0, LATEST_PROLOGUE, PROBE ENTER);
    if (at != NOWHERE) {
        map_up_to_enter(map, 0, at + 7);
        return true;
    }
    /* sub rsp, N + 8; mov [rsp + N], rbp; mov rbp, rsp; add rbp, N */
    at = find(map, 0, LATEST_PROLOGUE, "\x48\x81\xec????\x48\x89\x6c\x24?\x48\x8b\xec\x48\x83\xc5");
    if (at == NOWHERE)
        return false;
    unsigned words = map->code[at + 3] / 8u;
    frame_map_set(map, 0, at + 7, FRAME_ON_STACK);
    frame_map_set(map, at + 7, at + 12, FRAME_ON_STACK + words);
    frame_map_set(map, at + 12, at + 19, FRAME_ABOVE_RBP + words);
    return true;
}

bool map_compiled_method(struct frame_map *map)
{
    if (!map_prologue(map))
        return false;
    FOR_EACH_MATCH(at, map, 0, map->size, "\x5d") /* pop rbp */
    frame_map_set(map, at + 1, at + 1 + polling_return_size(map, at + 1), FRAME_ON_STACK);
    return true;
}

/* An adapter holds the return address in rax while it moves the stack pointer. */
static void map_adapters(struct frame_map *map)
{
    static const char *const moves[] = {
        "\x48\x83\xe4\xf0\x50",                     /* and rsp, -16; push rax */
        "\x58\x48\x83\xe4\xf0\x50",                 /* the same after pop rax */
        "\x58\x48\x83\xec?\x50",                    /* pop rax; sub rsp, N; push rax */
        "\x58\x4c\x8b\xec\x48\x83\xec?\x48\x89\x04" /* pop; mov r13, rsp; sub; mov [rsp], rax */
    };
    for (size_t i = 0; i < sizeof moves / sizeof *moves; i++)
        FOR_EACH_MATCH(at, map, 0, map->size, moves[i])
    frame_map_set(map, at + 1, at + strlen(moves[i]), IN_RAX);
    /* pushf; sub rsp, 8: it goes on to save every register, and to call the JVM */
    FOR_EACH_MATCH(at, map, 0, map->size, "\x9c\x48\x83\xec\x08")
    {
        size_t end = find(map, at, map->size, "\x9d\x49\x8b\xe5"); /* popf; mov rsp, r13 */
        if (end != NOWHERE)
            frame_map_set(map, at, end + 4, FRAME_OTHER);
    }
}

/* sub rsp, 8 and add rsp, 8, which align the stack for a call to C */
static void map_aligned_calls(struct frame_map *map, size_t from, size_t to)
{
    FOR_EACH_MATCH(at, map, from, to, "\x48\x83\xec\x08")
    {
        size_t end = find(map, at, to, "\x48\x83\xc4\x08");
        if (end != NOWHERE)
            frame_map_set(map, at + 4, end + 4, FRAME_ON_STACK + 1);
    }
}

/* C2's search for a handler. It saves rbp, but leaves it as it was. */
static bool map_exception_blob(struct frame_map *map)
{
    static const char *const entry =
        "\x52\x48\x83\xec\x08\x48\x89\x2c\x24"; /* push rdx; sub; mov */
    size_t leave = find(map, 0, map->size, "\x48\x8b\x2c\x24\x48\x83\xc4\x08\x5a");
    if (!matches(map, 0, entry) || leave == NOWHERE)
        return false;
    frame_map_set(map, 0, map->size, FRAME_OTHER);
    frame_map_set(map, strlen(entry), leave, FRAME_ABOVE_RBP + 1);
    return true;
}

/* C1's way to the caller's handler. It has no frame, and drops the return address at its end. */
static bool map_unwinding_stub(struct frame_map *map)
{
    size_t found = find(map, 0, map->size, "\x48\x8b\xd8"); /* mov rbx, rax: the handler */
    if (found == NOWHERE)
        return false;
    frame_map_set(map, 0, found, FRAME_ON_STACK);
    frame_map_set(map, found, map->size, FRAME_OTHER);
    map_aligned_calls(map, 0, found);
    return true;
}

static bool starts_with(const char *name, const char *start)
{
    return strncmp(name, start, strlen(start)) == 0;
}

bool map_stub(struct frame_map *map, const char *name)
{
    if (strcmp(name, "ExceptionBlob") == 0)
        return map_exception_blob(map);
    if (strstr(name, "unwind_exception"))
        return map_unwinding_stub(map);
    bool is_adapter = starts_with(name, "I2C/C2I adapters");
    if (!is_adapter && strcmp(name, "vtable stub") != 0 && strcmp(name, "itable stub") != 0 &&
        !starts_with(name, "flush_icache"))
        return false;
    frame_map_set(map, 0, map->size, FRAME_ON_STACK);
    if (is_adapter)
        map_adapters(map);
    return true;
}

/* The interpreter's way into a method, or its own version of one such as Math.sin(). */
static void map_entry(struct frame_map *map, size_t from, size_t to)
{
    size_t pop = find(map, from, to, "\x58\x4c\x8d\x74\xcc\xf8"); /* pop rax; lea r14, locals */
    size_t push = find(map, pop, to, "\x50" ENTER);
    if (push != NOWHERE) {
        map_up_to_enter(map, from, push + 1);
        frame_map_set(map, pop + 1, push + 1, IN_RAX);
        return;
    }
    frame_map_set(map, from, to, FRAME_ON_STACK);
    map_aligned_calls(map, from, to);
    FOR_EACH_MATCH(at, map, from, to, "\x58\x49\x8b\xe5") /* pop rax; mov rsp, r13; a jump */
    frame_map_set(map, at + 1, at + 6, IN_RAX);
}

/*
 * A method ends with `leave`, a pop of the return address and a jump to that. After an exception,
 * or on the way into a compiled loop, more happens between them.
 */
static void map_exit(struct frame_map *map, size_t leave, size_t to)
{
    static const uint8_t dwarf_numbers[] = {0, 2, 1, 3, 7, 6, 4, 5, 8, 9, 10, 11, 12, 13, 14, 15};
    bool is_high = matches(map, leave + 1, "\x41");
    size_t popped = leave + 2 + is_high;
    if (popped >= to || map->code[popped - 1] >> 3 != 0x58 >> 3)
        return;
    unsigned number = map->code[popped - 1] & 7;
    size_t jump = find(map, popped, to, (char[]){'\xff', (char)(0xe0 | number), 0});
    if (jump != NOWHERE && jump - leave <= LONGEST_EXIT) {
        frame_map_set(map, leave + 1, popped, FRAME_ON_STACK);
        frame_map_set(map, popped, jump + 2,
                      FRAME_IN_REGISTER + dwarf_numbers[is_high * 8u + number]);
    } else if (matches(map, popped, "\x48\x8b\xe2\x48\x83\xe4\xf0\x51\xff\xa3")) {
        frame_map_set(map, leave + 1, popped + 14, FRAME_OTHER);
    } else if (matches(map, popped, "\x48\x8b\xe3")) { /* mov rsp, rbx */
        frame_map_set(map, leave + 1, to, FRAME_OTHER);
    }
}

/* Returns whether it is the entry of ordinary methods. */
static bool map_codelet(struct frame_map *map, size_t from, size_t to, const char *description)
{
    if (strstr(description, "method entry point"))
        map_entry(map, from, to);
    FOR_EACH_MATCH(leave, map, from, to, "\xc9")
    map_exit(map, leave, to);
    /* While it replaces a compiled frame, HotSpot points empty frames at this code. */
    if (strstr(description, "deoptimization"))
        frame_map_set(map, from, to, FRAME_OTHER);
    return strstr(description, "(kind = zerolocals)") &&
           find(map, from, to, "\x50" ENTER "\x41\x55") != NOWHERE;
}

/* The interpreter is a row of pieces, each of which starts with its description and its size. */
bool map_interpreter(struct frame_map *map)
{
    const uint64_t *description_at = vm_field_offset("InterpreterCodelet", "_description");
    const uint64_t *size_at = vm_field_offset("InterpreterCodelet", "_size");
    const uint64_t *header_size = vm_type_size("InterpreterCodelet");
    const uint64_t *buffer_at = vm_field_offset("StubQueue", "_stub_buffer");
    const uint64_t *end_at = vm_field_offset("StubQueue", "_queue_end");
    const void *holder = vm_static_field("AbstractInterpreter", "_code");
    const char *queue = holder ? pointer_at(holder) : NULL;
    if (!description_at || !size_at || !header_size || !buffer_at || !end_at || !queue ||
        pointer_at(queue + *buffer_at) != map->code)
        return false;
    uint32_t end, size;
    memcpy(&end, queue + *end_at, sizeof end);
    bool is_known = false;
    for (size_t at = 0; at + *header_size <= end && end <= map->size; at += size) {
        memcpy(&size, map->code + at + *size_at, sizeof size);
        if (size < *header_size || size > end - at)
            return false;
        const char *description = pointer_at(map->code + at + *description_at);
        is_known |= map_codelet(map, at, at + size, description ? description : "");
    }
    return is_known;
}
