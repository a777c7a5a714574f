/* Where the return address is, at each byte of some x86-64 code; and that as unwinding data. */
#ifndef AGENTS_JVM_FRAME_MAP_H
#define AGENTS_JVM_FRAME_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A frame state is one of these, plus the number that its comment names. */
enum {
    FRAME_OWN = 0,               /* rbp points at the frame of this code */
    FRAME_OTHER = 1 << 12,       /* rbp is the best way on, but its frame cannot be trusted */
    FRAME_ON_STACK = 2 << 12,    /* this many words above rsp; rbp is still the caller's */
    FRAME_ABOVE_RBP = 3 << 12,   /* likewise, but the caller's rbp is in the word below it */
    FRAME_IN_REGISTER = 4 << 12, /* by its DWARF number; rbp is the caller's */
    FRAME_LOST = 5 << 12         /* nothing leads to the caller */
};
#define FRAME_NUMBER_MASK 0xfff
/* May be added to FRAME_ON_STACK or FRAME_IN_REGISTER: the caller's stack pointer is in r13. */
#define FRAME_SENDER_IN_R13 0x8000u

struct frame_map {
    const uint8_t *code;
    size_t size;
    uint16_t *states; /* one for each byte */
};

/* Every byte starts as FRAME_OWN. False if there is no memory; otherwise free `states`. */
bool frame_map_create(struct frame_map *map, const void *code, size_t size);
/* What lies past the code is left out. */
void frame_map_set(struct frame_map *map, size_t from, size_t to, unsigned state);

/* An .eh_frame template for that part of the code, or NULL. Free the result. */
void *frame_map_encode(const struct frame_map *map, size_t from, size_t to, size_t *size);

#endif
