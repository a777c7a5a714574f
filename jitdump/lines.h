/* The source lines of a function, repaired. */
#ifndef JITDUMP_LINES_H
#define JITDUMP_LINES_H

#include "jitdump/inline_tree.h"

/* A row lasts until the next one, and the last until the end of the code. */
struct line_row {
    uint32_t offset;  /* ascending, distinct, and less than the code's size */
    uint32_t line;    /* 0: this code has no known line, and `file` is "" */
    uint32_t column;  /* 0 if unknown */
    const char *file; /* never garbage, but perhaps not plain; lives as long as the dump */
};

/* All zeros is an empty table, which may be used again and again. Free `rows.items` when done. */
struct line_table {
    ARRAY(struct line_row) rows;
};

/* Does now, from any thread, the work on the whole dump that the first reading would wait for. */
void dump_prepare_lines(const struct dump *dump);
/* Replaces the table's rows with those of `load`. `warnings` may be NULL. */
void dump_read_lines(const struct dump *dump, const struct dump_load *load,
                     struct line_table *table, struct warnings *warnings);
/* With those that V8 misplaced left as they are. */
void dump_read_logged_lines(const struct dump *dump, const struct dump_load *load,
                            struct line_table *table, struct warnings *warnings);
/* The repaired rows, and its inlined calls: those logged, or those that V8's lines show. `table`
 * may be NULL. */
void dump_read_source(const struct dump *dump, const struct dump_load *load,
                      struct line_table *table, struct inline_tree *tree,
                      struct warnings *warnings);

#endif
