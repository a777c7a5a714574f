/* Puts right what V8 gets wrong in line entries. docs/reference/format.md lists the faults. */
#ifndef JITDUMP_V8_LINES_H
#define JITDUMP_V8_LINES_H

#include "jitdump/debug_entries.h"
#include "jitdump/inline_tree.h"

/*
 * Gives each entry of `load` its true file, or takes its line away. Returns whether any changed.
 * `tree` is NULL, or an empty tree that receives the inlined calls.
 */
bool v8_lines_repair(const struct dump *dump, const struct dump_load *load, debug_entries *entries,
                     struct inline_tree *tree);

#endif
