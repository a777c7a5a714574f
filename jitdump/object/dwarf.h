/* All the lines and inlined calls in an object's DWARF, by run-time address. */
#ifndef JITDUMP_OBJECT_DWARF_H
#define JITDUMP_OBJECT_DWARF_H

#include "jitdump/inline_tree.h"
#include "jitdump/lines.h"

struct object_line {
    uint64_t address;
    uint32_t order;      /* at one address, the highest counts */
    struct line_row row; /* with no offset yet */
};

/* Code of an inlined call, and of any calls inside that. */
struct object_span {
    uint64_t start, end;
    uint32_t site; /* from 1. A caller's is lower than its calls' */
};

/* The strings live in the dump. */
struct object_dwarf {
    ARRAY(struct object_line) lines; /* by address, then order */
    ARRAY(struct inline_site) sites; /* those of all its functions */
    ARRAY(struct object_span) spans; /* by start, then site */
    const char *fault;               /* why there are none, or NULL */
};

/* Takes time in proportion to the object's size, whatever it holds. */
void object_dwarf_read(struct object_dwarf *dwarf, const struct dump *dump, struct cursor elf);
void object_dwarf_free(struct object_dwarf *dwarf);

#endif
