/* The instructions of one compilation, each with its samples. */
#ifndef REPORT_ANNOTATE_ASSEMBLY_H
#define REPORT_ANNOTATE_ASSEMBLY_H

#include "report/annotate/disassembler.h"
#include "report/annotate/tally.h"

struct instruction {
    uint32_t offset, size;
    char *text;        /* NULL for bytes that could not be read */
    uint32_t location; /* the innermost; NO_INDEX without samples */
    uint32_t callee;   /* or NO_INDEX */
    struct weight weight;
};

struct assembly {
    const struct code_tally *tally;
    ARRAY(struct instruction) instructions;
    const char *lack; /* why there are none, or NULL */
};

struct assembly assembly_read(const struct profile *profile, const struct tally *tally,
                              const struct code_tally *code, struct disassembler *disassembler,
                              bool is_big_endian);
void assembly_free(struct assembly *assembly);

#endif
