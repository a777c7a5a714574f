/*
 * ELF structures for a target of either class and byte order. libelf encodes them, but we place
 * them: elf_update() fills every gap with zeros, and makes a system call for each section.
 * Each function takes the byte order from its buffer.
 */
#ifndef NATIVE_ELF_WRITER_H
#define NATIVE_ELF_WRITER_H

#include <gelf.h>

#include "analysis/target.h"
#include "base/buffer.h"

struct elf_section {
    const char *name;
    GElf_Shdr header;              /* the name is filled in, as are offset and size of contents */
    const struct buffer *contents; /* NULL if the caller places them */
};

struct elf_parts {
    struct elf_section *sections; /* sections[n] gets number n + 1 */
    size_t section_count;
    const GElf_Phdr *segments;
    size_t segment_count;
};

/* Call this before libelf, from any thread. */
void elf_writer_initialize(void);

void elf_writer_identify(unsigned char ident[EI_NIDENT], bool is_64_bit, bool swap);
size_t elf_writer_symbol_size(struct target target);
void elf_writer_add_symbol(struct buffer *out, struct target target, const GElf_Sym *symbol);

/*
 * Appends to `tail`, which is to start at `tail_offset` in the file: the contents of the sections
 * in their order, their names, the program headers and the section headers. Appends the file's
 * header to `head`. `tail_offset` is a multiple of 8.
 */
void elf_writer_assemble(struct target target, const struct elf_parts *parts, uint64_t tail_offset,
                         struct buffer *head, struct buffer *tail);

#endif
