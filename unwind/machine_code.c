#include "unwind/machine_code.h"

#include <elf.h>

#include "base/memory.h"
#include "base/number.h"

#define WORD 8u
#define LONGEST_SEARCH 4096u
#define LARGEST_FRAME (1u << 20)
#define DWARF_RBP 6u

#define TAKE(code, bytes) take(code, bytes, sizeof(bytes) - 1)
#define HOLDS(code, bytes) (memmem((code).next, (code).left, bytes, sizeof(bytes) - 1) != NULL)

static bool take(struct cursor *code, const char *bytes, size_t size)
{
    return code->left >= size && memcmp(code->next, bytes, size) == 0 && cursor_take(code, size);
}

static void note_saved(struct frame_shape *shape, uint8_t number, uint32_t depth)
{
    if (shape->saved_count == SHAPE_MAX_SAVED)
        return;
    shape->saved[shape->saved_count].number = number;
    shape->saved[shape->saved_count++].depth = depth;
}

static bool take_push(struct cursor *code, struct frame_shape *shape)
{
    static const uint8_t dwarf_numbers[] = {0, 2, 1, 3, 7, 6, 4, 5};
    struct cursor rest = *code;
    bool is_high = TAKE(&rest, "\x41");
    unsigned number = cursor_u8(&rest) - 0x50u;
    if (number >= LENGTH_OF(dwarf_numbers))
        return false;
    shape->size += WORD;
    note_saved(shape, (uint8_t)(is_high ? 8 + number : dwarf_numbers[number]), shape->size);
    *code = rest;
    return true;
}

/* A place outside the frame holds an argument or a temporary, not the caller's register. */
static void note_stored_rbp(struct frame_shape *shape, uint8_t displacement)
{
    if (displacement <= INT8_MAX && displacement < shape->size)
        note_saved(shape, DWARF_RBP, shape->size - displacement);
}

static bool take_instruction(struct cursor *code, struct frame_shape *shape)
{
    if (TAKE(code, "\x48\x83\xec")) /* sub rsp, imm8 */
        shape->size += cursor_u8(code);
    else if (TAKE(code, "\x48\x81\xec")) /* sub rsp, imm32 */
        shape->size += cursor_u32(code) % LARGEST_FRAME;
    else if (TAKE(code, "\x48\x89\x6c\x24")) /* mov [rsp + disp8], rbp */
        note_stored_rbp(shape, cursor_u8(code));
    else if (TAKE(code, "\x89\x84\x24")) /* mov [rsp + disp32], eax, which probes the stack */
        cursor_u32(code);
    else
        return take_push(code, shape) || TAKE(code, "\xf3\x0f\x1e\xfa") /* endbr64 */ ||
               TAKE(code, "\xc5\xf8\x77") /* vzeroupper */;
    return true;
}

/* mov rbp, rsp has two encodings. */
static bool sets_frame_pointer(struct cursor code)
{
    return HOLDS(code, "\x48\x89\xe5") || HOLDS(code, "\x48\x8b\xec");
}

struct frame_shape code_frame_shape(struct cursor function, size_t offset, bool is_exact)
{
    struct frame_shape shape = {.may_have_frame_pointer = true};
    struct cursor passed = cursor_over(function.next, min_u64(offset, LONGEST_SEARCH), false);
    cursor_take(&function, offset);
    /* At a ret, the frame is gone. */
    if (!function.left || (is_exact && (TAKE(&function, "\xc3") || TAKE(&function, "\xc2"))))
        return shape;
    shape.has_frame_pointer = sets_frame_pointer(passed);
    if (shape.has_frame_pointer)
        return shape;
    /* lea rbp, [rsp + disp] may set a frame pointer, or take a variable's address. */
    bool points_into_frame = HOLDS(passed, "\x48\x8d\x6c\x24") || HOLDS(passed, "\x48\x8d\xac\x24");
    while (shape.size < LARGEST_FRAME && take_instruction(&passed, &shape))
        continue;
    shape.may_have_frame_pointer = !shape.size || points_into_frame;
    return shape;
}

/* The length of an instruction that starts with 0xff, by the two bytes after that. */
static size_t indirect_length(uint8_t modrm, uint8_t sib)
{
    unsigned mode = modrm >> 6;
    bool has_sib = mode != 3 && modrm % 8 == 4;
    bool has_no_base = mode == 0 && (has_sib ? sib : modrm) % 8 == 5;
    return 2u + has_sib + (mode == 1 ? 1 : mode == 2 || has_no_base ? 4 : 0);
}

static bool ends_with_x86_call(const uint8_t *end, size_t size)
{
    for (size_t length = 2; length <= min_u64(size, 7); length++) {
        const uint8_t *start = end - length;
        if (start[0] == 0xe8 && length == 5)
            return true;
        if (start[0] == 0xff && (start[1] >> 3) % 8 == 2 &&
            indirect_length(start[1], length > 2 ? start[2] : 0) == length)
            return true;
    }
    return false;
}

bool code_is_frameless_leaf(struct cursor function)
{
    if (function.left > LONGEST_SEARCH || !HOLDS(function, "\xc3") || sets_frame_pointer(function))
        return false;
    for (size_t size = 1; size <= function.left; size++)
        if (ends_with_x86_call(function.next + size, size))
            return false;
    return true;
}

bool code_ends_with_call(uint16_t machine, struct cursor code)
{
    if (code.left && (machine == EM_X86_64 || machine == EM_386))
        return ends_with_x86_call(code.next + code.left, code.left);
    if (machine != EM_AARCH64)
        return false;
    code.swap = HOST_IS_BIG_ENDIAN;
    cursor_take(&code, code.left - sizeof(uint32_t));
    uint32_t instruction = cursor_u32(&code);
    /* bl; or blr, with or without authentication */
    return instruction >> 26 == 0x25 || (instruction & 0xfefff000) == 0xd63f0000;
}
