#include "unwind/frames_instructions.h"

#include <dwarf.h>

#include "base/leb128.h"

enum {
    MAX_REMEMBERED_STATES = 64,
    PRIMARY_OPCODE_MASK = 0xc0,
    /* aarch64's DW_CFA_AARCH64_negate_ra_state_with_pc, which perf's unwinders may not know. */
    SIGN_WITH_PC = 0x2c,
};

struct instruction {
    uint8_t opcode;
    uint8_t target; /* 0 if it is no register's rule */
};

/*
 * Target (the register that a rule is for), other register, unsigned, signed, block, or a number of
 * bytes. NULL where we refuse the opcode.
 */
static const char *const operands[DW_CFA_advance_loc] = {
    [DW_CFA_nop] = "",
    [DW_CFA_advance_loc1] = "1",
    [DW_CFA_advance_loc2] = "2",
    [DW_CFA_advance_loc4] = "4",
    [DW_CFA_offset_extended] = "tu",
    [DW_CFA_restore_extended] = "t",
    [DW_CFA_undefined] = "t",
    [DW_CFA_same_value] = "t",
    [DW_CFA_register] = "tr",
    [DW_CFA_remember_state] = "",
    [DW_CFA_restore_state] = "",
    [DW_CFA_def_cfa] = "ru",
    [DW_CFA_def_cfa_register] = "r",
    [DW_CFA_def_cfa_offset] = "u",
    [DW_CFA_def_cfa_expression] = "b",
    [DW_CFA_expression] = "tb",
    [DW_CFA_offset_extended_sf] = "ts",
    [DW_CFA_def_cfa_sf] = "rs",
    [DW_CFA_def_cfa_offset_sf] = "s",
    [DW_CFA_val_offset] = "tu",
    [DW_CFA_val_offset_sf] = "ts",
    [DW_CFA_val_expression] = "tb",
    [SIGN_WITH_PC] = "",
    [DW_CFA_GNU_window_save] = "", /* on aarch64, it toggles return address signing */
    [DW_CFA_GNU_args_size] = "u",
    [DW_CFA_GNU_negative_offset_extended] = "tu",
};

static const char *operands_of(uint8_t opcode)
{
    if (opcode & PRIMARY_OPCODE_MASK)
        return (opcode & PRIMARY_OPCODE_MASK) == DW_CFA_offset ? "u" : "";
    return operands[opcode];
}

/* Steps over one. Returns what is wrong with it, or NULL. */
static const char *read_instruction(struct cursor *code, struct instruction *instruction)
{
    uint8_t opcode = cursor_u8(code);
    uint8_t primary = opcode & PRIMARY_OPCODE_MASK;
    bool holds_target = primary == DW_CFA_offset || primary == DW_CFA_restore;
    *instruction = (struct instruction){opcode, holds_target ? opcode ^ primary : 0};
    const char *kinds = operands_of(opcode);
    if (!kinds)
        return "a call frame instruction is unknown, or is DW_CFA_set_loc";
    for (; *kinds; kinds++) {
        bool is_fixed = *kinds >= '1' && *kinds <= '4';
        uint64_t value = is_fixed ? (uint64_t)(*kinds - '0') : cursor_leb128(code, *kinds == 's');
        if (is_fixed || *kinds == 'b')
            cursor_take(code, value);
        if ((*kinds == 't' || *kinds == 'r') && value > FRAME_MAX_REGISTER)
            return "a register number is above 255";
        if (*kinds == 't')
            instruction->target = (uint8_t)value;
    }
    return code->overrun ? "a call frame instruction is cut short" : NULL;
}

/* libdw and libunwind allocate as the instructions say, so those are checked before they run. */
const char *instructions_check(struct cursor code, struct instruction_facts *facts)
{
    unsigned remembered = 0;
    while (code.left) {
        struct instruction instruction;
        const char *fault = read_instruction(&code, &instruction);
        if (fault)
            return fault;
        uint8_t opcode = instruction.opcode;
        if (opcode == DW_CFA_remember_state && ++remembered > MAX_REMEMBERED_STATES)
            return "more than 64 states are remembered at once";
        if (opcode == DW_CFA_restore_state && remembered-- == 0)
            return "a state is restored that was never remembered";
        if (opcode == DW_CFA_def_cfa || opcode == DW_CFA_def_cfa_sf ||
            opcode == DW_CFA_def_cfa_expression)
            facts->defines_cfa = true;
        facts->signs_with_pc |= opcode == SIGN_WITH_PC;
        if (instruction.target > facts->last_register)
            facts->last_register = instruction.target;
    }
    return NULL;
}

void instructions_copy(struct buffer *out, struct cursor code, uint8_t last_register)
{
    while (code.left) {
        struct cursor start = code;
        struct instruction instruction;
        read_instruction(&code, &instruction);
        if (instruction.target <= last_register && instruction.opcode != SIGN_WITH_PC)
            buffer_bytes(out, start.next, start.left - code.left);
    }
}
