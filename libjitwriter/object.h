/* Finds the functions in an ELF object for this CPU. Nothing in the object is trusted. */
#ifndef LIBJITWRITER_OBJECT_H
#define LIBJITWRITER_OBJECT_H

#include "libjitwriter/buffer.h"

/* Offsets are into the object, and lie inside it with all that they stand for. */
struct jitw_symbol {
    uintptr_t address;
    uint32_t size;
    uint32_t name;  /* an offset */
    uint32_t bytes; /* the offset of its code before relocation, or 0 if the object has none */
    uint32_t rank;  /* among symbols at one address, the lowest gives the name */
};

struct jitw_contents {
    struct jitw_buffer symbols; /* each struct jitw_symbol, by address and rank */
    bool claims_functions;      /* whether or not any was sound */
    uintptr_t eh_frame_address;
    size_t eh_frame_size;
};

/* The caller frees `symbols`, also after a failure. */
JITW_INTERNAL int jitw_read_object(struct jitw_span object, struct jitw_contents *contents);

#endif
