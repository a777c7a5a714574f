/* A range of a method's code, with the calls that were inlined into it. */
#ifndef AGENTS_INTEL_PIECE_H
#define AGENTS_INTEL_PIECE_H

#include <jitwriter.h>
#include <stdbool.h>

#include "agents/intel/events.h"

/* What one event said, copied. */
struct report {
    struct report *next;
    unsigned method, parent;
    uintptr_t start;
    uint32_t size;
    const char *name, *file;
    uint32_t site;               /* its number in the piece */
    const struct report *caller; /* NULL for the piece's own code */
    uint32_t line_count;
    struct intel_line lines[];
};

/* One allocation, to free(). NULL if memory ran out. */
struct report *report_copy(unsigned method, unsigned parent, const struct intel_code *code,
                           const char *file);

struct piece {
    struct report *own;  /* the head of a list, in which a caller comes before its calls */
    struct report *last; /* of that list */
    uint64_t id;
};

/* Takes over `call` if its caller is in the piece. */
bool piece_adopt(struct piece *piece, struct report *call);
/* Logs it, or logs it again. `part_of` counts the first time. */
bool piece_log(struct piece *piece, jitwriter *writer, uint64_t part_of, uint64_t time);
void piece_free_reports(struct piece *piece);

#endif
