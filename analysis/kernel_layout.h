/* Where a recording says that the kernel, its modules and its BPF programs lay. */
#ifndef ANALYSIS_KERNEL_LAYOUT_H
#define ANALYSIS_KERNEL_LAYOUT_H

#include "analysis/build_id.h"
#include "base/span_index.h"
#include "base/string_set.h"
#include "perfdata/walk.h"

#define KERNEL_PATH "[kernel.kallsyms]"

struct kernel_part {
    struct span span;
    const char *name; /* a module's, as "[ext4]"; or a function's */
    bool is_module;
};

/* All zeros is an empty layout. Give it any records, and finish it before asking. */
struct kernel_layout {
    const char *anchor; /* the symbol that lay at `anchor_address`, or NULL */
    uint64_t anchor_address;
    struct build_id build_id; /* where the mapping gave one */
    ARRAY(struct kernel_part) parts;
    struct span_index index;
    struct string_set names;
};

void kernel_layout_take(struct kernel_layout *layout, const struct record *record, uint64_t time);
void kernel_layout_finish(struct kernel_layout *layout);
void kernel_layout_free(struct kernel_layout *layout);

/* NULL in the kernel proper, and wherever nothing is known. */
const struct kernel_part *kernel_layout_find(const struct kernel_layout *layout, uint64_t address,
                                             uint64_t time, struct span_bounds *bounds);

#endif
