/* Which images to write, and which functions go into each. */
#ifndef INJECT_PLAN_H
#define INJECT_PLAN_H

#include "inject/image/image.h"
#include "inject/uses.h"

/* With copied stacks, each move copies a function. This much is allowed, and the dumps' size. */
#define MAX_COPIED_BYTES (64u << 20)

enum image_layout {
    LAYOUT_GROUPED,
    LAYOUT_FUNCTION,
};

struct plan_options {
    enum image_layout layout;
    bool keeps_repeats;  /* a load that repeats another exactly still gets a place of its own */
    unsigned class_bits; /* 32 or 64; 0 leaves it to the dump and the recording */
};

struct planned_function {
    uint64_t address;
    uint64_t samples;
    uint64_t time; /* when it was placed there */
    uint32_t source;
    uint32_t load;
    uint32_t size;
    uint32_t image;
    uint32_t offset;  /* of its code in the image */
    bool is_overlaid; /* another planned function of its dump lay on the same bytes */
};

struct planned_image {
    struct image image;
    uint32_t source;
    bool maps_first_byte; /* see table_places.h */
    size_t first_member;
    char *name;
};

struct plan {
    ARRAY(struct planned_function) functions; /* by source, then address */
    ARRAY(struct planned_image) images;
    ARRAY(struct image_function) members;
    bool lacks_copies; /* of moved functions, which were past MAX_COPIED_BYTES */
};

static inline const struct dump_load *planned_load(const struct timeline *timeline,
                                                   const struct planned_function *function)
{
    return &timeline->sources->list.items[function->source].dump->loads.items[function->load];
}

#endif
