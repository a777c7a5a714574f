/*
 * Steps from a frame of a copied stack to its caller. libdw reads the unwinding tables, but we
 * apply their rules: libdw's own unwinder knows code by its address alone, and a JIT reuses those.
 */
#ifndef UNWIND_UNWIND_H
#define UNWIND_UNWIND_H

#include "perfdata/sample.h"
#include "unwind/machine_code.h"
#include "unwind/machine_state.h"

/* A copy of what libdw says of one address, or NULL if it is of no use. Free the result. */
struct unwind_rule *unwind_rule_create(Dwarf_Frame *frame);
NEVER_NULL struct unwind_rule *unwind_rule_for_shape(const struct cpu *cpu,
                                                     const struct frame_shape *shape);

/* Most code has one of a few rules, and a single copy of each stays in the CPU's cache. */
struct unwind_rules {
    ARRAY(struct unwind_rule *) list;
    struct table table;
};

/* Takes the rule, which may be NULL, and returns an equal one that lasts as long as `rules`. */
const struct unwind_rule *unwind_rules_keep(struct unwind_rules *rules, struct unwind_rule *rule);
void unwind_rules_free(struct unwind_rules *rules);

/* Whether it says that there is no caller. */
bool unwind_rule_is_outermost(const struct unwind_rule *rule);
/* Whether the caller was interrupted, so that its address is exact and follows no call. */
bool unwind_rule_is_signal_frame(const struct unwind_rule *rule);
/* Whether its frame is missing from a chain of frame pointers, which therefore skips the caller. */
bool unwind_rule_skips_caller(const struct unwind_rule *rule, const struct cpu *cpu);
/* Whether the function has put nothing on the stack. */
bool unwind_rule_has_no_frame(const struct unwind_rule *rule, const struct cpu *cpu);
/* Whether it lacks an expression that was too long. */
bool unwind_rule_is_past_limit(const struct unwind_rule *rule);

/* False unless the sample has the program counter and the stack pointer. */
bool unwind_begin(struct machine_state *state, const struct cpu *cpu, const struct event *event,
                  const struct sample *sample);

/* Whether the frame pointer leads to the return address that the rule does. It reads no record. */
bool unwind_is_at_record(const struct machine_state *state, const struct unwind_rule *rule);

enum unwind_outcome {
    STEP_TAKEN,
    STEP_NO_CALLER,
    STEP_LOST, /* the copy ends, or the rule leads nowhere */
};

/* Without a rule it follows the frame pointer. Unless it is taken, the state is of no more use. */
enum unwind_outcome unwind_step(struct machine_state *state, const struct unwind_rule *rule);

#endif
