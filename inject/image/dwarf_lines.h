/* The DWARF 4 line table of one function. */
#ifndef INJECT_IMAGE_DWARF_LINES_H
#define INJECT_IMAGE_DWARF_LINES_H

#include "base/buffer.h"
#include "base/number_map.h"
#include "base/string_set.h"
#include "jitdump/lines.h"

struct source_file {
    char *path;    /* as it is written */
    uint64_t unit; /* the last one that named it, and its number there */
    uint32_t number;
};

/* All zeros is ready for use. It serves function after function. */
struct line_encoder {
    struct string_set names;      /* as in the dump */
    struct number_map long_names; /* by address: one more than an index into the files */
    ARRAY(struct source_file) files;
    uint64_t unit;
    ARRAY(uint32_t) unit_files; /* indexes into the files */
    struct buffer program;
};

void line_encoder_start(struct line_encoder *encoder);
/* The number, from 1 up, by which this function's table knows a file. */
uint32_t line_encoder_file(struct line_encoder *encoder, const char *name);
/* Appends the table to .debug_line. Its last row lasts to the end of the code. */
void line_encoder_finish(struct line_encoder *encoder, const struct line_table *table,
                         uint64_t address, uint32_t size, size_t address_size, struct buffer *out);
void line_encoder_free(struct line_encoder *encoder);

#endif
