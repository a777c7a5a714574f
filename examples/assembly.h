/* One function's machine code, and the notes about it that a profiler needs. */
#ifndef TOYJIT_ASSEMBLY_H
#define TOYJIT_ASSEMBLY_H

#include <jitwriter.h>

enum {
    MAX_CODE_SIZE = 1 << 16,
    MAX_NOTES = 1024
};

struct assembly {
    uint8_t code[MAX_CODE_SIZE];
    uint32_t size;

    struct jitwriter_line lines[MAX_NOTES];
    size_t line_count;
    struct jitwriter_inline_site sites[MAX_NOTES];
    size_t site_count;
    struct jitwriter_inline_range ranges[MAX_NOTES];
    size_t range_count;
    struct jitwriter_unwind_step steps[MAX_NOTES];
    size_t step_count;

    uint32_t site;       /* the inlined call being compiled; 0 is the function itself */
    uint32_t site_start; /* where its present stretch of code began */
};

/* Appends an integer of `size` bytes, lowest first. */
void append(struct assembly *assembly, uint64_t value, uint32_t size);
/* Sets bits in the four bytes at `offset`. */
void patch(struct assembly *assembly, uint32_t offset, uint32_t bits);

/* The code from here on comes from this line. */
void note_line(struct assembly *assembly, const char *file, uint32_t line);
/* The instruction just appended did this to the frame. */
void note_step(struct assembly *assembly, enum jitwriter_step_kind kind, uint32_t reg,
               int32_t amount);
/* The code between these two calls is `callee`, inlined at this line. They nest. */
void begin_inlined_call(struct assembly *assembly, const char *callee, const char *file,
                        uint32_t line);
void end_inlined_call(struct assembly *assembly);

#endif
