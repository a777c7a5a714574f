/* One unwinding record, parsed and checked. */
#ifndef UNWIND_FRAMES_PARSE_H
#define UNWIND_FRAMES_PARSE_H

#include "unwind/frames.h"

struct placed_frame {
    uint64_t address;   /* at run time */
    struct frame frame; /* with no offset yet */
};

/* All zeros is an empty table, which may be used again and again. Free `frames.items` when done. */
struct frame_table {
    ARRAY(struct placed_frame) frames; /* ascending and apart */
    const char *fault;                 /* why there are none, or NULL */
};

/* Replaces the table with what the record at load->unwind_offset holds. */
void frames_parse(const struct dump *dump, const struct dump_load *load, bool is_64_bit,
                  struct frame_table *table);
/* The same for the .eh_frame that was logged with an object. */
void frames_parse_object(const struct dump *dump, const struct dump_object *object, bool is_64_bit,
                         struct frame_table *table);

#endif
