#include "native/elf_writer.h"
#include "unwind/frames_encode.h"

/*
 * libdw runs no instructions for a machine whose default rules it lacks. aarch64's can stand in:
 * they say that no register was saved anywhere.
 */
static uint16_t machine_for_libdw(uint16_t machine)
{
    static const uint16_t known[] = {EM_X86_64,  EM_386,         EM_ARM,  EM_RISCV,
                                     EM_PPC,     EM_PPC64,       EM_S390, EM_SPARC,
                                     EM_SPARCV9, EM_SPARC32PLUS, EM_68K};
    for (size_t i = 0; i < LENGTH_OF(known); i++)
        if (machine == known[i])
            return machine;
    return EM_AARCH64;
}

/* libdw runs instructions only from an ELF file. In this one, the function is at address 0. */
static void build_file(struct buffer *file, struct target target, struct frames frames)
{
    const struct frame *last = &frames.items[frames.count - 1];
    struct frame_encoder encoder = {0};
    frame_encoder_start(&encoder, align_up((uint64_t)last->offset + last->size, 8), EM_NONE,
                        file->swap);
    frame_encoder_add(&encoder, 0, frames);
    frame_encoder_finish(&encoder);

    struct elf_section section = {
        ".eh_frame", {.sh_type = SHT_PROGBITS, .sh_addr = encoder.address}, &encoder.section};
    struct buffer tail = {.swap = file->swap};
    elf_writer_assemble(target, &(struct elf_parts){.sections = &section, .section_count = 1},
                        sizeof(Elf64_Ehdr), file, &tail);
    buffer_zeros(file, sizeof(Elf64_Ehdr) - file->count);
    buffer_bytes(file, tail.items, tail.count);
    free(tail.items);
    frame_encoder_free(&encoder);
}

bool frames_cfi_open(struct frames_cfi *table, const struct dump *dump, struct target target,
                     struct frames frames)
{
    *table = (struct frames_cfi){.file.swap = dump->swap};
    if (!frames.count)
        return false;
    elf_writer_initialize();
    target.machine = machine_for_libdw(target.machine);
    build_file(&table->file, target, frames);
    table->elf = elf_memory((char *)table->file.items, table->file.count);
    table->cfi = table->elf ? dwarf_getcfi_elf(table->elf) : NULL;
    return table->cfi;
}

void frames_cfi_close(struct frames_cfi *table)
{
    dwarf_cfi_end(table->cfi);
    elf_end(table->elf);
    free(table->file.items);
}
