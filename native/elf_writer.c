#include "native/elf_writer.h"

#include <pthread.h>

#include "base/cursor.h"

enum {
    TABLE_ALIGNMENT = 8,
    PPC64_ABI_V2 = 2, /* symbols name code, not function descriptors */
    LOONGARCH_DOUBLE_FLOAT_V1 = 0x43,
};

static void set_version(void)
{
    elf_version(EV_CURRENT);
}

void elf_writer_initialize(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, set_version);
}

static unsigned char encoding_of(bool swap)
{
    return HOST_IS_BIG_ENDIAN != swap ? ELFDATA2MSB : ELFDATA2LSB;
}

void elf_writer_identify(unsigned char ident[EI_NIDENT], bool is_64_bit, bool swap)
{
    static const unsigned char blank[EI_NIDENT] = ELFMAG;
    memcpy(ident, blank, sizeof blank);
    ident[EI_CLASS] = is_64_bit ? ELFCLASS64 : ELFCLASS32;
    ident[EI_DATA] = encoding_of(swap);
    ident[EI_VERSION] = EV_CURRENT;
}

/* libelf's translation keeps no state, and cannot fail for a whole structure of a known type. */
static void translate(struct buffer *out, struct target target, Elf_Type type, void *structure,
                      size_t size)
{
    Elf_Data data = {.d_buf = structure, .d_type = type, .d_size = size, .d_version = EV_CURRENT};
    (target.is_64_bit ? elf64_xlatetof : elf32_xlatetof)(&data, &data, encoding_of(out->swap));
    buffer_bytes(out, structure, size);
}

/* Appends whichever of the two structures suits the target's class. */
#define ADD_FOR_CLASS(out, target, type, wide, narrow)                                             \
    ((target).is_64_bit ? translate(out, target, type, &(wide), sizeof(wide))                      \
                        : translate(out, target, type, &(narrow), sizeof(narrow)))

size_t elf_writer_symbol_size(struct target target)
{
    return target.is_64_bit ? sizeof(Elf64_Sym) : sizeof(Elf32_Sym);
}

void elf_writer_add_symbol(struct buffer *out, struct target target, const GElf_Sym *symbol)
{
    Elf64_Sym wide = *symbol;
    Elf32_Sym narrow = {
        .st_name = wide.st_name,
        .st_value = (uint32_t)wide.st_value,
        .st_size = (uint32_t)wide.st_size,
        .st_info = wide.st_info,
        .st_shndx = wide.st_shndx,
    };
    ADD_FOR_CLASS(out, target, ELF_T_SYM, wide, narrow);
}

static void add_section_header(struct buffer *out, struct target target, Elf64_Shdr wide)
{
    Elf32_Shdr narrow = {
        .sh_name = wide.sh_name,
        .sh_type = wide.sh_type,
        .sh_flags = (uint32_t)wide.sh_flags,
        .sh_addr = (uint32_t)wide.sh_addr,
        .sh_offset = (uint32_t)wide.sh_offset,
        .sh_size = (uint32_t)wide.sh_size,
        .sh_link = wide.sh_link,
        .sh_info = wide.sh_info,
        .sh_addralign = (uint32_t)wide.sh_addralign,
        .sh_entsize = (uint32_t)wide.sh_entsize,
    };
    ADD_FOR_CLASS(out, target, ELF_T_SHDR, wide, narrow);
}

static void add_program_header(struct buffer *out, struct target target, Elf64_Phdr wide)
{
    Elf32_Phdr narrow = {
        .p_type = wide.p_type,
        .p_flags = wide.p_flags,
        .p_offset = (uint32_t)wide.p_offset,
        .p_vaddr = (uint32_t)wide.p_vaddr,
        .p_filesz = (uint32_t)wide.p_filesz,
        .p_memsz = (uint32_t)wide.p_memsz,
        .p_align = (uint32_t)wide.p_align,
    };
    ADD_FOR_CLASS(out, target, ELF_T_PHDR, wide, narrow);
}

/* These tell disassemblers the instruction set. A dump has none, so they are the usual ones. */
static uint32_t flags_of(struct target target)
{
    switch (target.machine) {
    case EM_ARM:
        return EF_ARM_EABI_VER5;
    case EM_MIPS:
        return target.is_64_bit ? EF_MIPS_ARCH_64R2 : EF_MIPS_ARCH_32R2;
    case EM_PPC64:
        return PPC64_ABI_V2;
    case EM_RISCV:
        return EF_RISCV_RVC | EF_RISCV_FLOAT_ABI_DOUBLE;
    case MACHINE_LOONGARCH:
        return LOONGARCH_DOUBLE_FLOAT_V1;
    default:
        return 0;
    }
}

static void add_file_header(struct buffer *out, struct target target, const struct elf_parts *parts,
                            uint64_t segments_offset, uint64_t sections_offset)
{
    size_t section_count = parts->section_count + 2; /* with the null section, and the names last */
    Elf64_Ehdr wide = {
        .e_type = ET_DYN,
        .e_machine = target.machine,
        .e_version = EV_CURRENT,
        .e_phoff = parts->segment_count ? segments_offset : 0,
        .e_shoff = sections_offset,
        .e_flags = flags_of(target),
        .e_ehsize = sizeof(Elf64_Ehdr),
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = (uint16_t)parts->segment_count,
        .e_shentsize = sizeof(Elf64_Shdr),
        .e_shnum = (uint16_t)section_count,
        .e_shstrndx = (uint16_t)(section_count - 1),
    };
    Elf32_Ehdr narrow = {
        .e_type = wide.e_type,
        .e_machine = wide.e_machine,
        .e_version = wide.e_version,
        .e_phoff = (uint32_t)wide.e_phoff,
        .e_shoff = (uint32_t)wide.e_shoff,
        .e_flags = wide.e_flags,
        .e_ehsize = sizeof(Elf32_Ehdr),
        .e_phentsize = sizeof(Elf32_Phdr),
        .e_phnum = wide.e_phnum,
        .e_shentsize = sizeof(Elf32_Shdr),
        .e_shnum = wide.e_shnum,
        .e_shstrndx = wide.e_shstrndx,
    };
    elf_writer_identify(target.is_64_bit ? wide.e_ident : narrow.e_ident, target.is_64_bit,
                        out->swap);
    ADD_FOR_CLASS(out, target, ELF_T_EHDR, wide, narrow);
}

static void place_contents(struct elf_section *section, uint64_t tail_offset, struct buffer *tail)
{
    GElf_Shdr *header = &section->header;
    header->sh_addralign = max_u64(header->sh_addralign, 1);
    if (!section->contents)
        return;
    buffer_align(tail, (size_t)header->sh_addralign);
    header->sh_offset = tail_offset + tail->count;
    header->sh_size = section->contents->count;
    buffer_bytes(tail, section->contents->items, section->contents->count);
}

void elf_writer_assemble(struct target target, const struct elf_parts *parts, uint64_t tail_offset,
                         struct buffer *head, struct buffer *tail)
{
    struct elf_section *sections = parts->sections;
    size_t count = parts->section_count;
    for (size_t i = 0; i < count; i++)
        place_contents(&sections[i], tail_offset, tail);

    size_t names_start = tail->count;
    buffer_u8(tail, 0);
    for (size_t i = 0; i < count; i++) {
        sections[i].header.sh_name = (uint32_t)(tail->count - names_start);
        buffer_string(tail, sections[i].name);
    }
    GElf_Shdr names = {
        .sh_name = (uint32_t)(tail->count - names_start),
        .sh_type = SHT_STRTAB,
        .sh_offset = tail_offset + names_start,
        .sh_addralign = 1,
    };
    buffer_string(tail, ".shstrtab");
    names.sh_size = tail->count - names_start;

    buffer_align(tail, TABLE_ALIGNMENT);
    uint64_t segments_offset = tail_offset + tail->count;
    for (size_t i = 0; i < parts->segment_count; i++)
        add_program_header(tail, target, parts->segments[i]);

    uint64_t sections_offset = tail_offset + tail->count;
    add_section_header(tail, target, (GElf_Shdr){0});
    for (size_t i = 0; i < count; i++)
        add_section_header(tail, target, sections[i].header);
    add_section_header(tail, target, names);
    add_file_header(head, target, parts, segments_offset, sections_offset);
}
