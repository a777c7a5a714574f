/* A function's share of its object's DWARF. An object is read when one is first asked for. */
#ifndef JITDUMP_OBJECT_FUNCTIONS_H
#define JITDUMP_OBJECT_FUNCTIONS_H

#include "jitdump/inline_tree.h"
#include "jitdump/lines.h"

/* Each fills an empty table or tree, if `load` came from an object. `warnings` may be NULL. */
void object_read_lines(const struct dump *dump, const struct dump_load *load,
                       struct line_table *table, struct warnings *warnings);
void object_read_inline_tree(const struct dump *dump, const struct dump_load *load,
                             struct inline_tree *tree);

/* Frees what they have remembered. */
void objects_forget(const struct dump *dump);

#endif
