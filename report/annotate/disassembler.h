/* Capstone, loaded only when it is wanted: linking it would slow the start of every command. */
#ifndef REPORT_ANNOTATE_DISASSEMBLER_H
#define REPORT_ANNOTATE_DISASSEMBLER_H

#include "base/error.h"

struct disassembler;

/* NULL on failure. */
struct disassembler *disassembler_create(bool uses_intel_syntax, struct error *error);
void disassembler_destroy(struct disassembler *disassembler);

/* `machine` is ELF's number. False if its code cannot be read. */
bool disassembler_choose(struct disassembler *disassembler, uint16_t machine, bool is_big_endian);
/* The size of all the chosen machine's instructions, or 0 if they differ. */
size_t disassembler_fixed_size(const struct disassembler *disassembler);
/* The text of the first instruction, or NULL if there is none; `size` becomes its own. Free it. */
char *disassembler_read(struct disassembler *disassembler, const uint8_t *bytes, size_t *size,
                        uint64_t address);

#endif
