/* libdwfl can relocate too, but it lays the sections out anew, and here they have their places. */
#include "jitdump/object/relocation.h"

#include <gelf.h>
#include <string.h>

#include "base/memory.h"

/* Addresses and section offsets are all that lines and calls need. */
static const struct absolute_types {
    uint16_t machine;
    uint32_t of_4_bytes, of_8_bytes;
} absolute_types[] = {
    {EM_X86_64, R_X86_64_32, R_X86_64_64},
    {EM_AARCH64, R_AARCH64_ABS32, R_AARCH64_ABS64},
    {EM_386, R_386_32, UINT32_MAX},
    {EM_ARM, R_ARM_ABS32, UINT32_MAX},
    {EM_PPC64, R_PPC64_ADDR32, R_PPC64_ADDR64},
    {EM_S390, R_390_32, R_390_64},
};

struct relocator {
    Elf *elf;
    GElf_Ehdr header;
    Elf_Data *large_indexes;
    size_t bytes_left; /* sections that overlap would be read again and again */
};

static bool is_wanted(Elf *elf, size_t names, const GElf_Shdr *section)
{
    static const char *const wanted[] = {
        ".debug_info", ".debug_abbrev",      ".debug_line",   ".debug_line_str", ".debug_str",
        ".debug_addr", ".debug_str_offsets", ".debug_ranges", ".debug_rnglists",
    };
    const char *name = elf_strptr(elf, names, section->sh_name);
    for (size_t i = 0; name && i < LENGTH_OF(wanted); i++)
        if (strcmp(name, wanted[i]) == 0)
            return section->sh_type == SHT_PROGBITS && !(section->sh_flags & SHF_COMPRESSED);
    return false;
}

static uint64_t symbol_address(const struct relocator *relocator, Elf_Data *symbols, size_t index)
{
    GElf_Sym symbol;
    GElf_Word large = 0;
    GElf_Shdr section;
    if (!gelf_getsymshndx(symbols, relocator->large_indexes, (int)index, &symbol, &large))
        return 0;
    size_t number = symbol.st_shndx == SHN_XINDEX     ? large
                    : symbol.st_shndx < SHN_LORESERVE ? symbol.st_shndx
                                                      : 0;
    bool is_loaded =
        gelf_getshdr(elf_getscn(relocator->elf, number), &section) && section.sh_flags & SHF_ALLOC;
    return symbol.st_value + (is_loaded ? section.sh_addr : 0);
}

/* In the object's byte order. An SHT_REL section keeps its addends in the places themselves. */
static void store(const struct relocator *relocator, uint8_t *place, unsigned width, uint64_t value,
                  bool adds)
{
    bool is_big = relocator->header.e_ident[EI_DATA] == ELFDATA2MSB;
    for (unsigned i = 0; i < width; i++, value >>= 8) {
        uint8_t *byte = &place[is_big ? width - 1 - i : i];
        value += adds ? *byte : 0;
        *byte = (uint8_t)value;
    }
}

static bool read_relocation(Elf_Data *data, int index, GElf_Rela *relocation)
{
    GElf_Rel plain;
    if (data->d_type == ELF_T_RELA)
        return gelf_getrela(data, index, relocation);
    if (!gelf_getrel(data, index, &plain))
        return false;
    *relocation = (GElf_Rela){plain.r_offset, plain.r_info, 0};
    return true;
}

static const char *relocate(struct relocator *relocator, Elf_Scn *table, const GElf_Shdr *header)
{
    const struct absolute_types *types = absolute_types;
    while (types->machine != relocator->header.e_machine)
        if (++types == absolute_types + LENGTH_OF(absolute_types))
            return "its CPU's relocations are unknown";
    Elf_Data *relocations = elf_getdata(table, NULL);
    Elf_Data *symbols = elf_getdata(elf_getscn(relocator->elf, header->sh_link), NULL);
    Elf_Data *target = elf_getdata(elf_getscn(relocator->elf, header->sh_info), NULL);
    if (!relocations || !symbols || !target)
        return "a section is cut short";
    GElf_Rela relocation;
    for (int i = 0; read_relocation(relocations, i, &relocation); i++) {
        uint64_t type = GELF_R_TYPE(relocation.r_info);
        unsigned width = type == types->of_4_bytes ? 4 : type == types->of_8_bytes ? 8 : 0;
        if (!width)
            continue;
        if (target->d_size < width || relocation.r_offset > target->d_size - width)
            return "a relocation lies outside its section";
        store(relocator, (uint8_t *)target->d_buf + relocation.r_offset, width,
              symbol_address(relocator, symbols, GELF_R_SYM(relocation.r_info)) +
                  (uint64_t)relocation.r_addend,
              header->sh_type == SHT_REL);
    }
    return NULL;
}

/* Afterwards, only the wanted sections have a name. */
static const char *hide_sections(struct relocator *relocator, bool *has_dwarf)
{
    size_t names;
    GElf_Shdr header;
    /* In the other byte order, libelf finds a long section number only once it has read this. */
    if (!gelf_getshdr(elf_getscn(relocator->elf, 0), &header) ||
        elf_getshdrstrndx(relocator->elf, &names) != 0 ||
        !gelf_getshdr(elf_getscn(relocator->elf, names), &header) ||
        header.sh_flags & SHF_COMPRESSED)
        return "its sections have no names";
    /* libelf searches back for a NUL at each look-up. */
    Elf_Data *strings = elf_getdata(elf_getscn(relocator->elf, names), NULL);
    const char *text = strings && header.sh_type == SHT_STRTAB ? strings->d_buf : NULL;
    if (!text || !strings->d_size || text[0] || text[strings->d_size - 1])
        return "its sections have no names";
    for (Elf_Scn *section = NULL; (section = elf_nextscn(relocator->elf, section));) {
        if (!gelf_getshdr(section, &header))
            return "its section table is cut short";
        bool is_kept = is_wanted(relocator->elf, names, &header);
        uint64_t size = header.sh_type == SHT_NOBITS ? 0 : header.sh_size;
        if (__builtin_sub_overflow(relocator->bytes_left, size, &relocator->bytes_left))
            return "its sections are larger than it is";
        if (header.sh_type == SHT_SYMTAB_SHNDX)
            relocator->large_indexes = elf_getdata(section, NULL);
        *has_dwarf |= is_kept;
        header.sh_name = is_kept ? header.sh_name : 0;
        if (!gelf_update_shdr(section, &header))
            return "its section table is malformed";
    }
    return NULL;
}

/* Relocation writes to them, and must not change what has been checked. */
static bool lies_apart(const GElf_Shdr *section, uint64_t start, uint64_t size)
{
    return section->sh_offset >= start + size || section->sh_offset + section->sh_size <= start;
}

static bool may_be_written(const struct relocator *relocator, const GElf_Shdr *section)
{
    size_t count, names;
    GElf_Shdr strings;
    return elf_getshdrnum(relocator->elf, &count) == 0 &&
           elf_getshdrstrndx(relocator->elf, &names) == 0 &&
           gelf_getshdr(elf_getscn(relocator->elf, names), &strings) &&
           lies_apart(section, 0, gelf_fsize(relocator->elf, ELF_T_EHDR, 1, EV_CURRENT)) &&
           lies_apart(section, strings.sh_offset, strings.sh_size) &&
           lies_apart(section, relocator->header.e_shoff,
                      gelf_fsize(relocator->elf, ELF_T_SHDR, count, EV_CURRENT));
}

const char *object_prepare_dwarf(Elf *elf, size_t size, bool *has_dwarf)
{
    struct relocator relocator = {.elf = elf, .bytes_left = size};
    *has_dwarf = false;
    if (elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, &relocator.header))
        return "it has no ELF header";
    const char *fault = hide_sections(&relocator, has_dwarf);
    if (relocator.header.e_type != ET_REL)
        return fault;
    GElf_Shdr header, target;
    for (Elf_Scn *section = NULL; !fault && (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) &&
            (header.sh_type == SHT_RELA || header.sh_type == SHT_REL) && header.sh_info &&
            gelf_getshdr(elf_getscn(elf, header.sh_info), &target) && target.sh_name)
            fault = may_be_written(&relocator, &target) ? relocate(&relocator, section, &header)
                                                        : "a debug section overlaps a header";
    return fault;
}
