#include "unwind/unwind.h"

#include <dwarf.h>

#include "base/hash.h"

/* Stands for any later return column, such as RISC-V's 64. At most it is the program counter. */
#define SPARE_REGISTER (CPU_MAX_REGISTERS - 1)

enum recovery {
    RECOVERY_VALUE, /* the expression gives it */
    RECOVERY_SAVED, /* the expression gives its address */
    RECOVERY_LOST,
};

/* Nearly every formula adds an offset to a register or to the frame's address. */
#define BASE_FRAME 0xfeu
#define BASE_EXPRESSION 0xffu

struct formula {
    uint8_t target; /* the register */
    uint8_t recovery;
    uint16_t base;
    int32_t offset;
    uint16_t first; /* among the rule's operations */
    uint16_t count;
};

/* Registers that have no formula keep their values. */
struct unwind_rule {
    uint32_t size; /* with its operations */
    uint8_t formula_count;
    uint8_t return_register;
    bool is_signal_frame;
    bool is_past_limit;
    bool is_outermost;
    struct formula frame_address;
    struct formula formulas[CPU_MAX_REGISTERS];
    Dwarf_Op operations[];
};

struct draft {
    ARRAY(Dwarf_Op) operations;
    bool is_past_limit;
};

static bool simplify(const Dwarf_Op *operations, size_t count, struct formula *formula)
{
    bool is_frame = operations->atom == DW_OP_call_frame_cfa &&
                    (count == 1 || (count == 2 && operations[1].atom == DW_OP_plus_uconst));
    bool is_register =
        count == 1 && operations->atom == DW_OP_bregx && operations->number < CPU_MAX_REGISTERS;
    uint64_t offset = is_register ? operations->number2 : count == 2 ? operations[1].number : 0;
    if ((!is_frame && !is_register) || (int64_t)offset != (int32_t)offset)
        return false;
    formula->base = is_frame ? BASE_FRAME : (uint16_t)operations->number;
    formula->offset = (int32_t)offset;
    return true;
}

static struct formula add_formula(struct draft *draft, const Dwarf_Op *operations, size_t count,
                                  enum recovery recovery)
{
    bool is_past_limit = !machine_can_evaluate(operations, count);
    draft->is_past_limit |= is_past_limit;
    if (!count || is_past_limit)
        return (struct formula){.recovery = RECOVERY_LOST};
    struct formula formula = {.recovery = (uint8_t)recovery,
                              .base = BASE_EXPRESSION,
                              .first = (uint16_t)draft->operations.count,
                              .count = (uint16_t)count};
    if (simplify(operations, count, &formula))
        return formula;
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
    rule->is_outermost |= !count;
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

    rule.size = (uint32_t)(sizeof rule + draft.operations.count * sizeof(Dwarf_Op));
    struct unwind_rule *whole = memory_zeroed(1, rule.size);
    *whole = rule;
    for (size_t i = 0; i < draft.operations.count; i++)
        whole->operations[i] = draft.operations.items[i];
    free(draft.operations.items);
    return whole;
}

struct unwind_rule *unwind_rule_for_shape(const struct cpu *cpu, const struct frame_shape *shape)
{
    struct unwind_rule *rule = memory_zeroed(1, sizeof *rule);
    int32_t word = cpu->word_size;
    rule->size = sizeof *rule;
    rule->frame_address = (struct formula){.recovery = RECOVERY_VALUE,
                                           .base = cpu->stack_pointer,
                                           .offset = (int32_t)shape->size + word};
    rule->return_register = cpu->program_counter;
    for (size_t i = 0; i <= shape->saved_count; i++)
        rule->formulas[rule->formula_count++] = (struct formula){
            .target = i ? shape->saved[i - 1].number : cpu->program_counter,
            .recovery = RECOVERY_SAVED,
            .base = BASE_FRAME,
            .offset = -word - (i ? (int32_t)shape->saved[i - 1].depth : 0),
        };
    return rule;
}

const struct unwind_rule *unwind_rules_keep(struct unwind_rules *rules, struct unwind_rule *rule)
{
    if (!rule)
        return NULL;
    uint64_t hash = hash_bytes(table_seed, rule, rule->size);
    struct table_probe probe = table_probe(&rules->table, hash);
    for (uint32_t index; table_next(&rules->table, &probe, &index);) {
        const struct unwind_rule *known = rules->list.items[index];
        if (known->size == rule->size && memcmp(known, rule, rule->size) == 0) {
            free(rule);
            return known;
        }
    }
    table_add(&rules->table, hash, (uint32_t)rules->list.count);
    return *ARRAY_PUSH(&rules->list) = rule;
}

void unwind_rules_free(struct unwind_rules *rules)
{
    ARRAY_FOR_EACH(rule, &rules->list)
        free(*rule);
    free(rules->list.items);
    free(rules->table.slots);
}

bool unwind_rule_is_outermost(const struct unwind_rule *rule)
{
    return rule && rule->is_outermost;
}

bool unwind_rule_is_signal_frame(const struct unwind_rule *rule)
{
    return rule && rule->is_signal_frame;
}

static const struct formula *formula_of_saved(const struct unwind_rule *rule, uint8_t target)
{
    for (size_t i = 0; i < rule->formula_count; i++)
        if (rule->formulas[i].target == target && rule->formulas[i].recovery == RECOVERY_SAVED)
            return &rule->formulas[i];
    return NULL;
}

bool unwind_rule_skips_caller(const struct unwind_rule *rule, const struct cpu *cpu)
{
    if (!rule || !cpu || rule->is_outermost || rule->frame_address.base == cpu->frame_pointer)
        return false;
    return rule->is_signal_frame || !formula_of_saved(rule, cpu->frame_pointer) ||
           (cpu->record_ends_frame && rule->frame_address.base == cpu->stack_pointer);
}

bool unwind_rule_has_no_frame(const struct unwind_rule *rule, const struct cpu *cpu)
{
    return rule->frame_address.base == cpu->stack_pointer &&
           rule->frame_address.offset <= cpu->word_size;
}

bool unwind_rule_is_past_limit(const struct unwind_rule *rule)
{
    return rule && rule->is_past_limit;
}

bool unwind_begin(struct machine_state *state, const struct cpu *cpu, const struct event *event,
                  const struct sample *sample)
{
    *state = (struct machine_state){.cpu = cpu, .stack = sample->stack};
    cursor_prefetch(sample->stack);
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

static enum unwind_outcome follow_frame_pointer(struct machine_state *state)
{
    const struct cpu *cpu = state->cpu;
    uint64_t record;
    uint64_t frame_pointer;
    uint64_t return_address;
    if (!machine_get(state, cpu->frame_pointer, &record))
        return STEP_LOST;
    if (!record)
        return STEP_NO_CALLER;
    record += (uint64_t)cpu->record_offset;
    if (record & (cpu->word_size - 1u) || record < state->registers[cpu->stack_pointer] ||
        !machine_load(state, record, &frame_pointer) ||
        !machine_load(state, record + cpu->word_size, &return_address))
        return STEP_LOST;
    /* Nothing says where the others were saved. */
    state->known = 0;
    machine_set(state, cpu->frame_pointer, frame_pointer);
    machine_set(state, cpu->program_counter, return_address & cpu->address_mask);
    machine_set(state, cpu->stack_pointer, record + UINT64_C(2) * cpu->word_size);
    /* Its value still serves as a lower bound. */
    if (!cpu->record_ends_frame)
        machine_forget(state, cpu->stack_pointer);
    return STEP_TAKEN;
}

static inline bool evaluate(const struct machine_state *state, const struct unwind_rule *rule,
                            const struct formula *formula, uint64_t frame_address, uint64_t *value)
{
    if (formula->recovery == RECOVERY_LOST)
        return false;
    if (formula->base == BASE_EXPRESSION)
        return machine_evaluate(state, rule->operations + formula->first, formula->count,
                                frame_address, value);
    if (formula->base != BASE_FRAME && !machine_get(state, formula->base, &frame_address))
        return false;
    *value = frame_address + (uint64_t)formula->offset;
    return true;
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
    const struct formula *formula = formula_of_saved(rule, cpu->frame_pointer);
    if (!formula || !evaluate(state, rule, formula, 0, &offset))
        return false;
    *frame_address = record - offset;
    return true;
}

bool unwind_is_at_record(const struct machine_state *state, const struct unwind_rule *rule)
{
    const struct cpu *cpu = state->cpu;
    const struct formula *formula = formula_of_saved(rule, rule->return_register);
    uint64_t record, frame_address, slot;
    return formula && machine_get(state, cpu->frame_pointer, &record) &&
           evaluate(state, rule, &rule->frame_address, 0, &frame_address) &&
           evaluate(state, rule, formula, frame_address, &slot) &&
           slot == record + (uint64_t)cpu->record_offset + cpu->word_size;
}

/* The caller's value of the formula's register. */
static inline bool recover(const struct machine_state *state, const struct unwind_rule *rule,
                           const struct formula *formula, uint64_t frame_address, uint64_t *value)
{
    if (!evaluate(state, rule, formula, frame_address, value))
        return false;
    uint64_t slot = *value;
    if (formula->recovery == RECOVERY_VALUE || machine_load(state, slot, value))
        return true;
    /* An epilogue may have restored it already, from a slot below the copy of the stack. */
    return formula->target != rule->return_register && slot < state->stack_address &&
           machine_get(state, formula->target, value);
}

static enum unwind_outcome apply_rule(struct machine_state *state, const struct unwind_rule *rule)
{
    const struct cpu *cpu = state->cpu;
    uint64_t frame_address;
    if (rule->is_outermost)
        return STEP_NO_CALLER;
    if (!evaluate(state, rule, &rule->frame_address, 0, &frame_address) &&
        !find_frame_by_record(state, rule, &frame_address))
        return STEP_LOST;
    uint64_t values[CPU_MAX_REGISTERS];
    bool is_known[CPU_MAX_REGISTERS];
    size_t count = rule->formula_count;
    for (size_t i = 0; i < count; i++)
        is_known[i] = recover(state, rule, &rule->formulas[i], frame_address, &values[i]);
    machine_set(state, cpu->stack_pointer, frame_address);
    for (size_t i = 0; i < count; i++) {
        if (is_known[i])
            machine_set(state, rule->formulas[i].target, values[i]);
        else
            machine_forget(state, rule->formulas[i].target);
    }
    uint64_t return_address;
    if (!machine_get(state, rule->return_register, &return_address))
        return STEP_LOST;
    machine_set(state, cpu->program_counter, return_address & cpu->address_mask);
    return STEP_TAKEN;
}

enum unwind_outcome unwind_step(struct machine_state *state, const struct unwind_rule *rule)
{
    const struct cpu *cpu = state->cpu;
    uint64_t from = state->registers[cpu->stack_pointer];
    uint64_t callee = state->registers[cpu->program_counter];
    enum unwind_outcome step = rule ? apply_rule(state, rule) : follow_frame_pointer(state);
    if (step != STEP_TAKEN)
        return step;
    uint64_t to = state->registers[cpu->stack_pointer];
    uint64_t caller = state->registers[cpu->program_counter];
    /* A coroutine's stack may begin with a return address of zero. */
    if (!caller)
        return rule || !state->registers[cpu->frame_pointer] ? STEP_NO_CALLER : STEP_LOST;
    /* Only a leaf can have no frame of its own; so no stack goes round in circles. */
    bool is_leaf = from == state->stack_address && callee != caller;
    return (to > from || (to == from && is_leaf)) && to - state->stack_address <= state->stack.left
               ? STEP_TAKEN
               : STEP_LOST;
}
