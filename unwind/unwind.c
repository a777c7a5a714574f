#include "unwind/unwind.h"

#include <dwarf.h>

/* Stands for any later return column, such as RISC-V's 64. At most it is the program counter. */
#define SPARE_REGISTER (CPU_MAX_REGISTERS - 1)

enum recovery {
    RECOVERY_VALUE, /* the expression gives it */
    RECOVERY_SAVED, /* the expression gives its address */
    RECOVERY_LOST,
};

struct formula {
    uint8_t target; /* the register */
    uint8_t recovery;
    uint16_t first; /* among the rule's operations */
    uint16_t count;
};

/* Registers that have no formula keep their values. */
struct unwind_rule {
    struct formula frame_address;
    struct formula formulas[CPU_MAX_REGISTERS];
    uint8_t formula_count;
    uint8_t return_register;
    bool is_signal_frame;
    bool is_past_limit;
    Dwarf_Op operations[];
};

struct draft {
    ARRAY(Dwarf_Op) operations;
    bool is_past_limit;
};

static struct formula add_formula(struct draft *draft, const Dwarf_Op *operations, size_t count,
                                  enum recovery recovery)
{
    bool is_past_limit = !machine_can_evaluate(operations, count);
    draft->is_past_limit |= is_past_limit;
    if (!count || is_past_limit)
        return (struct formula){.recovery = RECOVERY_LOST};
    struct formula formula = {0, (uint8_t)recovery, (uint16_t)draft->operations.count,
                              (uint16_t)count};
    for (size_t i = 0; i < count; i++)
        *ARRAY_PUSH(&draft->operations) = operations[i];
    return formula;
}

static void add_register(struct unwind_rule *rule, struct draft *draft, Dwarf_Frame *frame,
                         uint8_t number, int column)
{
    Dwarf_Op storage[3];
    Dwarf_Op *operations = storage;
    size_t count = 0;
    if (dwarf_frame_register(frame, column, storage, &operations, &count) != 0)
        count = 0;
    /* libdw calls a register undefined when the tables merely do not mention it, as with rbx. */
    if (!count && (!operations || number != rule->return_register))
        return;
    struct formula formula;
    if (count == 1 && operations->atom == DW_OP_regx)
        formula = add_formula(draft, &(Dwarf_Op){.atom = DW_OP_bregx, .number = operations->number},
                              1, RECOVERY_VALUE);
    else if (count && operations[count - 1].atom == DW_OP_stack_value)
        formula = add_formula(draft, operations, count - 1, RECOVERY_VALUE);
    else
        formula = add_formula(draft, operations, count, RECOVERY_SAVED);
    formula.target = number;
    rule->formulas[rule->formula_count++] = formula;
}

struct unwind_rule *unwind_rule_create(Dwarf_Frame *frame)
{
    struct unwind_rule rule = {0};
    int return_register = frame ? dwarf_frame_info(frame, NULL, NULL, &rule.is_signal_frame) : -1;
    Dwarf_Op *operations;
    size_t count;
    if (return_register < 0 || dwarf_frame_cfa(frame, &operations, &count) != 0 || !count)
        return NULL;
    rule.return_register = (uint8_t)min_u64((uint64_t)return_register, SPARE_REGISTER);
    struct draft draft = {0};
    rule.frame_address = add_formula(&draft, operations, count, RECOVERY_VALUE);
    for (uint8_t number = 0; number < CPU_MAX_REGISTERS; number++)
        add_register(&rule, &draft, frame, number,
                     number == rule.return_register ? return_register : number);
    rule.is_past_limit = draft.is_past_limit;

    struct unwind_rule *whole =
        memory_zeroed(1, sizeof rule + draft.operations.count * sizeof(Dwarf_Op));
    *whole = rule;
    for (size_t i = 0; i < draft.operations.count; i++)
        whole->operations[i] = draft.operations.items[i];
    free(draft.operations.items);
    return whole;
}

bool unwind_rule_is_signal_frame(const struct unwind_rule *rule)
{
    return rule && rule->is_signal_frame;
}

bool unwind_rule_is_past_limit(const struct unwind_rule *rule)
{
    return rule && rule->is_past_limit;
}

bool unwind_begin(struct machine_state *state, const struct cpu *cpu, const struct event *event,
                  const struct sample *sample)
{
    *state = (struct machine_state){.cpu = cpu, .stack = sample->stack};
    for (unsigned number = 0; number < cpu->register_count; number++) {
        uint64_t bit = UINT64_C(1) << cpu->perf_numbers[number];
        struct cursor values = sample->registers;
        cursor_slice(&values, (unsigned)__builtin_popcountll(event->user_registers & (bit - 1)),
                     sizeof(uint64_t));
        if (event->user_registers & bit && values.left)
            machine_set(state, number, cursor_u64(&values));
    }
    uint64_t unused;
    return machine_get(state, cpu->stack_pointer, &state->stack_address) &&
           machine_get(state, cpu->program_counter, &unused);
}

static bool follow_frame_pointer(const struct machine_state *state, struct machine_state *caller)
{
    const struct cpu *cpu = state->cpu;
    uint64_t record;
    uint64_t frame_pointer;
    uint64_t return_address;
    if (!machine_get(state, cpu->frame_pointer, &record))
        return false;
    record += (uint64_t)cpu->record_offset;
    if (record % cpu->word_size || record < state->registers[cpu->stack_pointer] ||
        !machine_load(state, record, &frame_pointer) ||
        !machine_load(state, record + cpu->word_size, &return_address))
        return false;
    /* Nothing says where the others were saved. */
    caller->known = 0;
    machine_set(caller, cpu->frame_pointer, frame_pointer);
    machine_set(caller, cpu->program_counter, return_address & cpu->address_mask);
    machine_set(caller, cpu->stack_pointer, record + UINT64_C(2) * cpu->word_size);
    /* Its value still serves as a lower bound. */
    if (!cpu->record_ends_frame)
        machine_forget(caller, cpu->stack_pointer);
    return true;
}

static bool recover(const struct machine_state *state, const struct unwind_rule *rule,
                    const struct formula *formula, uint64_t frame_address, uint64_t *value)
{
    return formula->recovery != RECOVERY_LOST &&
           machine_evaluate(state, rule->operations + formula->first, formula->count, frame_address,
                            value) &&
           (formula->recovery == RECOVERY_VALUE || machine_load(state, *value, value));
}

/* With the stack pointer unknown, the frame pointer still shows where it was itself saved. */
static bool find_frame_by_record(const struct machine_state *state, const struct unwind_rule *rule,
                                 uint64_t *frame_address)
{
    const struct cpu *cpu = state->cpu;
    uint64_t record;
    uint64_t offset;
    if (machine_get(state, cpu->stack_pointer, &offset) ||
        !machine_get(state, cpu->frame_pointer, &record))
        return false;
    for (const struct formula *formula = rule->formulas;
         formula < rule->formulas + rule->formula_count; formula++)
        if (formula->target == cpu->frame_pointer && formula->recovery == RECOVERY_SAVED &&
            machine_evaluate(state, rule->operations + formula->first, formula->count, 0,
                             &offset)) {
            *frame_address = record - offset;
            return true;
        }
    return false;
}

static bool apply_rule(const struct machine_state *state, const struct unwind_rule *rule,
                       struct machine_state *caller)
{
    const struct cpu *cpu = state->cpu;
    uint64_t frame_address;
    if (!recover(state, rule, &rule->frame_address, 0, &frame_address) &&
        !find_frame_by_record(state, rule, &frame_address))
        return false;
    machine_set(caller, cpu->stack_pointer, frame_address);
    uint64_t value;
    for (const struct formula *formula = rule->formulas;
         formula < rule->formulas + rule->formula_count; formula++) {
        if (recover(state, rule, formula, frame_address, &value))
            machine_set(caller, formula->target, value);
        /* An epilogue may have restored it already, from a slot below the copy of the stack. */
        else if (formula->target == rule->return_register || formula->recovery != RECOVERY_SAVED ||
                 !machine_evaluate(state, rule->operations + formula->first, formula->count,
                                   frame_address, &value) ||
                 value >= state->stack_address)
            machine_forget(caller, formula->target);
    }
    if (!machine_get(caller, rule->return_register, &value))
        return false;
    machine_set(caller, cpu->program_counter, value & cpu->address_mask);
    return true;
}

bool unwind_step(struct machine_state *state, const struct unwind_rule *rule)
{
    struct machine_state caller = *state;
    if (!(rule ? apply_rule(state, rule, &caller) : follow_frame_pointer(state, &caller)))
        return false;
    const struct cpu *cpu = state->cpu;
    uint64_t from = state->registers[cpu->stack_pointer];
    uint64_t to = caller.registers[cpu->stack_pointer];
    /* Only a leaf can have no frame of its own; so no stack goes round in circles. */
    bool is_leaf = from == state->stack_address &&
                   state->registers[cpu->program_counter] != caller.registers[cpu->program_counter];
    *state = caller;
    return caller.registers[cpu->program_counter] && (to > from || (to == from && is_leaf)) &&
           to - state->stack_address <= state->stack.left;
}
