/* The calls that were inlined into a function, checked. */
#ifndef JITDUMP_INLINE_TREE_H
#define JITDUMP_INLINE_TREE_H

#include "jitdump/dump.h"

/* Site number n is sites.items[n - 1]; 0 is the function itself. Strings live in the dump. */
struct inline_site {
    uint32_t parent; /* lower than its own number */
    uint32_t call_line;
    const char *name;
    const char *call_file;
    uint32_t depth; /* 1 for a call that the function itself makes */
};

/* All zeros is an empty tree, which may be used again and again. */
struct inline_tree {
    ARRAY(struct inline_site) sites;
    ARRAY(struct jitdump_inline_range) ranges; /* ascending, apart, and inside the code */
};

/* Replaces the tree with that of `load`. An invalid one is left empty, with a warning. */
void dump_read_inline_tree(const struct dump *dump, const struct dump_load *load,
                           struct inline_tree *tree, struct warnings *warnings);
/* The number of the innermost site at an offset in the code, or 0 for the function itself. */
uint32_t inline_tree_site_at(const struct inline_tree *tree, uint32_t offset);
void inline_tree_free(struct inline_tree *tree);

#endif
