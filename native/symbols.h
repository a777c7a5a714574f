/* Names by address. Of several at one, it prefers as perf does, but always one that has a size. */
#ifndef NATIVE_SYMBOLS_H
#define NATIVE_SYMBOLS_H

#include <gelf.h>

#include "base/sort.h"
#include "base/string_set.h"

enum symbol_binding {
    SYMBOL_WEAK,
    SYMBOL_LOCAL,
    SYMBOL_GLOBAL,
};

struct symbol {
    uint64_t start;
    uint64_t end;
    const char *name;
    uint32_t enclosing; /* filled in: an earlier symbol that reaches past its start, or NO_INDEX */
    uint8_t binding;
    bool is_unsized; /* it ends at the next symbol, and `end` is only a limit */
};

/* All zeros is an empty table. Add to the list in any order, then finish it. */
struct symbols {
    ARRAY(struct symbol) list;
    struct keyed *order; /* the starts and indexes of those that are used; NULL until finished */
    size_t order_count;
    struct string_set made_names;
};

/* Adds the code's symbols from the table of this type. False if the file has no such table. */
bool symbols_add_elf(struct symbols *symbols, Elf *elf, uint32_t section_type);
/* Adds NAME@plt for the stubs through which the file calls other libraries. */
void symbols_add_plt(struct symbols *symbols, Elf *elf);
/* Before it is finished. If this is false, so will a search be. */
bool symbols_may_hold(const struct symbols *symbols, uint64_t address);
void symbols_finish(struct symbols *symbols);
void symbols_free(struct symbols *symbols);

const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address);

#endif
