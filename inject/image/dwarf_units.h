/*
 * The DWARF 4 of an image. Each function is a unit of its own, so that addr2line decodes only the
 * functions that it is asked about.
 */
#ifndef INJECT_IMAGE_DWARF_UNITS_H
#define INJECT_IMAGE_DWARF_UNITS_H

#include "base/number_map.h"
#include "inject/image/dwarf_lines.h"
#include "jitdump/inline_tree.h"

struct unit_function {
    const char *name; /* plain text */
    uint64_t address; /* in the image */
    uint32_t size;
    const struct line_table *lines;
    const struct inline_tree *inlines;
};

struct site_state {
    uint32_t origin; /* the offset in the unit of the entry that names the callee */
    uint32_t file;
    bool is_open;
};

/* An inlined subroutine whose end is not known yet. */
struct open_site {
    uint32_t number;
    uint32_t start;
    size_t size_field; /* in .debug_info */
};

/* All zeros is ready for unit_encoder_start(). */
struct unit_encoder {
    struct buffer abbreviations;
    struct buffer info;
    struct buffer ranges; /* .debug_aranges */
    struct buffer lines;
    struct buffer strings;

    size_t address_size;
    struct line_encoder line_encoder;
    struct line_table split_lines;
    ARRAY(struct site_state) sites;
    ARRAY(struct open_site) open;
    ARRAY(uint32_t) path;
    struct number_map callee_names; /* by address: where each is in `strings` */
};

void unit_encoder_start(struct unit_encoder *encoder, bool is_64_bit, bool swap);
/*
 * Adds nothing for a function with no lines and no inlined calls. Returns false if the calls had to
 * be left out, because they would take more than UNIT_MAX_INLINE_GROWTH times their size in a dump.
 */
bool unit_encoder_add(struct unit_encoder *encoder, const struct unit_function *function);
void unit_encoder_free(struct unit_encoder *encoder);

#define UNIT_MAX_INLINE_GROWTH 256u

#endif
