#include "agents/jvm/sized_frames.h"

#include <jitwriter.h>
#include <string.h>

#include "agents/jvm/hotspot_frames.h"
#include "agents/jvm/patterns.h"

#define WORD 8u
#define SUB_RSP 0xec
#define ADD_RSP 0xc4
#define LONGEST_DETOUR 1024u /* in which a barrier saves registers below the frame */
#define POLL_STUB_SIZE 18u   /* up to the first byte of its jump */

/* `sub rsp, N` or `add rsp, N`. With no such instruction, it is empty. */
struct adjustment {
    size_t end;
    uint32_t bytes;
};

static struct adjustment adjustment_at(const struct frame_map *map, size_t at, uint8_t operation)
{
    struct adjustment found = {.end = at};
    if (matches(map, at, (char[]){'\x48', '\x83', (char)operation, '?', 0})) {
        found = (struct adjustment){at + 4, map->code[at + 3]};
    } else if (matches(map, at, (char[]){'\x48', '\x81', (char)operation, '?', '?', '?', '?', 0})) {
        found.end = at + 7;
        memcpy(&found.bytes, map->code + at + 3, sizeof found.bytes);
    }
    return found;
}

/* The return address lies that many bytes up, and the caller's rbp below it. */
static unsigned frame_of_size(uint64_t bytes)
{
    return bytes % WORD == 0 && bytes / WORD <= FRAME_NUMBER_MASK
               ? FRAME_ABOVE_RBP + (unsigned)(bytes / WORD)
               : FRAME_LOST;
}

struct prologue {
    size_t start;
    size_t middle; /* after its first change to the stack */
    size_t end;    /* 0 if there is none */
    uint64_t frame_size;
    unsigned state_in_middle;
};

static struct prologue prologue_at(const struct frame_map *map, size_t at)
{
    if (matches(map, at, PROBE "\x55") && !matches(map, at, PROBE ENTER)) { /* push rbp; sub */
        struct adjustment sub = adjustment_at(map, at + 8, SUB_RSP);
        return (struct prologue){at, at + 8, sub.end, WORD + (uint64_t)sub.bytes,
                                 FRAME_ON_STACK + 1};
    }
    /* sub rsp, N + 8; mov [rsp + N], rbp, with N of any size */
    static const char *const saves[] = {"\x48\x89\x2c\x24", "\x48\x89\x6c\x24?",
                                        "\x48\x89\xac\x24????"};
    struct adjustment sub = adjustment_at(map, at, SUB_RSP);
    for (size_t i = 0; sub.end == at + 7 && i < sizeof saves / sizeof *saves; i++)
        if (matches(map, sub.end, saves[i]) && frame_of_size(sub.bytes) != FRAME_LOST)
            return (struct prologue){at, sub.end, sub.end + strlen(saves[i]), sub.bytes,
                                     FRAME_ON_STACK + sub.bytes / WORD};
    return (struct prologue){0};
}

static void map_prologue(struct frame_map *map, struct prologue prologue)
{
    frame_map_set(map, prologue.start, prologue.middle, FRAME_ON_STACK);
    frame_map_set(map, prologue.middle, prologue.end, prologue.state_in_middle);
}

/* From its `pop rbp`. A poll for a safepoint may follow, whose stub has no frame either. */
static void map_epilogue(struct frame_map *map, size_t pop)
{
    size_t end = pop + 1 + polling_return_size(map, pop + 1);
    frame_map_set(map, pop, pop + 1, frame_of_size(WORD));
    frame_map_set(map, pop + 1, end > pop + 1 ? end : pop + 2, FRAME_ON_STACK);
    int32_t distance;
    if (end == pop + 1)
        return;
    memcpy(&distance, map->code + end - 1 - sizeof distance, sizeof distance);
    if (distance >= 0)
        frame_map_set(map, end - 1 + (size_t)distance, end - 1 + (size_t)distance + POLL_STUB_SIZE,
                      FRAME_LOST);
}

/* Code that takes more stack for a moment, as around a call to the garbage collector. */
static void map_detour(struct frame_map *map, struct adjustment sub, uint64_t frame_size)
{
    FOR_EACH_MATCH(at, map, sub.end, sub.end + LONGEST_DETOUR, "\x48")
    {
        struct adjustment add = adjustment_at(map, at, ADD_RSP);
        if (add.bytes == sub.bytes) {
            frame_map_set(map, sub.end, at + 1, frame_of_size(frame_size + sub.bytes));
            return;
        }
    }
}

static void map_body(struct frame_map *map, struct prologue first)
{
    frame_map_set(map, 0, first.start, FRAME_ON_STACK);
    frame_map_set(map, first.end, map->size, frame_of_size(first.frame_size));
    map_prologue(map, first);
    for (size_t at = first.end; at < map->size; at++) {
        if (map->code[at] != 0x48 && map->code[at] != (uint8_t)*PROBE)
            continue;
        struct prologue for_loop = prologue_at(map, at); /* the way in from an interpreted loop */
        struct adjustment add = adjustment_at(map, at, ADD_RSP);
        struct adjustment sub = adjustment_at(map, at, SUB_RSP);
        if (for_loop.end && for_loop.frame_size == first.frame_size) {
            map_prologue(map, for_loop);
            at = for_loop.end - 1;
        } else if (add.bytes && add.bytes + WORD == first.frame_size &&
                   matches(map, add.end, "\x5d")) {
            map_epilogue(map, add.end);
        } else if (sub.bytes) {
            map_detour(map, sub, first.frame_size);
        }
    }
    if (first.frame_size == WORD)
        FOR_EACH_MATCH(at, map, first.end, map->size, "\x5d")
    map_epilogue(map, at);
}

/* Wrappers of native methods, and most stubs, do make a frame with rbp. */
static void map_entered(struct frame_map *map, size_t enter)
{
    map_up_to_enter(map, 0, enter);
    FOR_EACH_MATCH(at, map, enter, map->size, "\xc9") /* leave, and then a ret or a jump */
    if (matches(map, at + 1, "\xc3") || matches(map, at + 1, "\xe9") ||
        matches(map, at + 1, "\x49\x83\x7f\x08") || matches(map, at + 1, "\x49\x81\x7f\x08"))
        frame_map_set(map, at + 1, at + (map->code[at + 1] == 0x49 ? 18 : 2), FRAME_LOST);
}

void map_sized_method(struct frame_map *map)
{
    for (size_t at = 0; at < LATEST_PROLOGUE; at++) {
        struct prologue prologue = prologue_at(map, at);
        if (prologue.end) {
            map_body(map, prologue);
            return;
        }
        if (matches(map, at, PROBE ENTER)) {
            map_entered(map, at + strlen(PROBE));
            return;
        }
    }
    frame_map_set(map, 0, map->size, FRAME_LOST);
}

static void lose_untrusted(struct frame_map *map)
{
    for (size_t at = 0; at < map->size; at++)
        if (map->states[at] == FRAME_OTHER)
            map->states[at] = FRAME_LOST;
}

void map_sized_stub(struct frame_map *map, const char *name)
{
    struct prologue prologue = prologue_at(map, 0);
    if (map_stub(map, name)) {
        lose_untrusted(map);
        /* On the way to the interpreter, an adapter notes the stack pointer in r13 and moves it. */
        frame_map_set(map, find(map, 0, map->size, "\x4c\x8b\xec"), map->size, FRAME_LOST);
        frame_map_set(map, find(map, 0, map->size, "\x4c\x8d\x6c\x24\x08"), map->size, FRAME_LOST);
    } else if (prologue.end) {
        map_body(map, prologue);
    } else if (matches(map, 0, ENTER)) {
        map_entered(map, 0);
    } else {
        frame_map_set(map, 0, map->size, FRAME_LOST);
    }
}

/* An interpreted method's arguments lie below its caller's frame, so rsp does not lead there. */
void adapt_interpreter_to_sized(struct frame_map *map)
{
    bool is_leaving = false;
    for (size_t at = 1; at < map->size; at++) {
        if (map->states[at - 1] == FRAME_OWN)
            is_leaving = map->code[at - 1] == 0xc9;
        if (map->states[at] != FRAME_OWN && map->states[at] != FRAME_OTHER)
            map->states[at] = is_leaving ? FRAME_LOST : map->states[at] | FRAME_SENDER_IN_R13;
    }
    lose_untrusted(map);
    /* push r13, after which the frame has it */
    FOR_EACH_MATCH(at, map, 0, map->size, ENTER "\x41\x55")
    frame_map_set(map, at + strlen(ENTER), at + strlen(ENTER) + 2, FRAME_LOST);
}
