#include "unwind/frame_record.h"

#include <string.h>

#define PUSH_RBP 0x55
#define MOV_RSP_TO_RBP "\x48\x89\xe5"
#define LONGEST_FUNCTION (64u << 10)
#define LONGEST_PROLOGUE 40u /* instructions */
#define REX_B 1u
#define SUB_FROM_RSP 0xec /* as the byte after the opcode */
#define ADD_TO_RSP 0xc4

static bool is_among(const char *opcodes, uint8_t opcode)
{
    return opcode && strchr(opcodes, opcode);
}

static void skip_operand(struct cursor *code, uint8_t modrm)
{
    unsigned mode = modrm >> 6;
    unsigned base = mode != 3 && modrm % 8 == 4 ? cursor_u8(code) % 8u : modrm % 8u;
    cursor_take(code, mode == 1 ? 1 : mode == 2 || (mode == 0 && base == 5) ? 4 : 0);
}

/* Compilers mix moves and arithmetic in among the pushes. False at anything else. */
static bool take_instruction(struct cursor *code, uint32_t *height)
{
    uint8_t opcode = cursor_u8(code);
    bool has_prefix = is_among("\x64\x66\xf2\xf3", opcode);
    opcode = has_prefix ? cursor_u8(code) : opcode;
    uint8_t rex = opcode >> 4 == 4 ? opcode : 0;
    opcode = rex ? cursor_u8(code) : opcode;
    if (opcode >> 3 == 0x50 >> 3) {
        *height += sizeof(uint64_t);
    } else if (opcode >> 3 == 0xb8 >> 3) { /* mov of a constant */
        cursor_take(code, rex & 8 ? 8 : 4);
    } else if (is_among("\x81\x83\xc1\xc7", opcode)) { /* arithmetic or mov with a constant */
        uint8_t modrm = cursor_u8(code);
        skip_operand(code, modrm);
        bool is_short = opcode == 0x83 || opcode == 0xc1;
        uint32_t constant = is_short ? (uint32_t)(int8_t)cursor_u8(code) : cursor_u32(code);
        if (opcode <= 0x83 && !(rex & REX_B))
            *height += modrm == SUB_FROM_RSP ? constant : modrm == ADD_TO_RSP ? -constant : 0;
    } else if (opcode == 0x0f
                   ? is_among("\x10\x11\x28\x29\x57\x6c\x6e\x6f\x7e\x7f\xb6\xb7\xbe\xbf\xd6\xef",
                              cursor_u8(code))
                   : is_among("\x01\x03\x29\x2b\x31\x33\x39\x3b\x63\x84\x85\x88\x89\x8b\x8d",
                              opcode)) {
        skip_operand(code, cursor_u8(code));
    } else {
        return false;
    }
    return !code->overrun;
}

/* Leaves `code` just after the frame pointer was saved. */
static bool find_prologue(struct cursor *code)
{
    const size_t size = strlen(MOV_RSP_TO_RBP);
    if (code->left && *code->next == PUSH_RBP)
        return cursor_take(code, 1);
    for (size_t back = size; back <= code->left && back <= LONGEST_FUNCTION; back++)
        if (memcmp(code->next + code->left - back, MOV_RSP_TO_RBP, size) == 0)
            return cursor_take(code, code->left - back);
    return false;
}

bool frame_record_height(struct cursor code, uint32_t *height)
{
    *height = 0;
    if (!find_prologue(&code))
        return false;
    for (unsigned count = 0; count < LONGEST_PROLOGUE && take_instruction(&code, height);)
        count++;
    return true;
}
