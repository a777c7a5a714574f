#include "libjitwriter/object.h"

#include "libjitwriter/cpu.h"
#include "libjitwriter/failure.h"

/* A larger symbol stands for a whole code cache, as QEMU's does, and would hide what is in it. */
#define MAX_SYMBOL_SIZE (1u << 24)

/* Windows and macOS have no <elf.h>. A word has the size of a pointer in either class. */
enum {
    JITW_ET_REL = 1,
    JITW_ET_DYN = 3,
    JITW_SHT_SYMTAB = 2,
    JITW_SHT_NOBITS = 8,
    JITW_SHT_DYNSYM = 11,
    JITW_SHT_SYMTAB_SHNDX = 18,
    JITW_SHF_EXECINSTR = 4,
    JITW_SHN_LORESERVE = 0xff00,
    JITW_SHN_XINDEX = 0xffff,
    JITW_STT_FUNC = 2,
    JITW_STB_GLOBAL = 1
};

struct jitw_elf_header {
    uint8_t identity[16];
    uint16_t type, machine;
    uint32_t version;
    uintptr_t entry, segments, sections;
    uint32_t flags;
    uint16_t size, segment_size, segment_count, section_size, section_count, section_names;
};

struct jitw_elf_section {
    uint32_t name, type;
    uintptr_t flags, address, offset, size;
    uint32_t link, info;
    uintptr_t alignment, entry_size;
};

struct jitw_elf_symbol {
    uint32_t name;
#if UINTPTR_MAX == UINT32_MAX
    uintptr_t value, size;
#endif
    uint8_t info, other;
    uint16_t section;
#if UINTPTR_MAX != UINT32_MAX
    uintptr_t value, size;
#endif
};

struct jitw_elf {
    const uint8_t *bytes;
    size_t size;
    struct jitw_elf_header header;
    size_t section_count;
};

static bool lies_within(uintptr_t offset, uintptr_t size, uintptr_t whole)
{
    return offset <= whole && size <= whole - offset;
}

/* All zeros if there is no such section, or if its bytes are not all there. */
static struct jitw_elf_section section_at(const struct jitw_elf *elf, size_t index)
{
    struct jitw_elf_section section = {0};
    if (index && index < elf->section_count)
        memcpy(&section, elf->bytes + elf->header.sections + index * sizeof section,
               sizeof section);
    return section.type == JITW_SHT_NOBITS || lies_within(section.offset, section.size, elf->size)
               ? section
               : (struct jitw_elf_section){0};
}

static struct jitw_elf_section section_of_type(const struct jitw_elf *elf, uint32_t type)
{
    size_t index = 1;
    while (index < elf->section_count && section_at(elf, index).type != type)
        index++;
    return section_at(elf, index);
}

/* Cut to its last NUL, so that any offset below its size is that of a string. */
static struct jitw_elf_section strings_at(const struct jitw_elf *elf, size_t index)
{
    struct jitw_elf_section strings = section_at(elf, index);
    if (strings.type == JITW_SHT_NOBITS)
        strings.size = 0;
    while (strings.size && elf->bytes[strings.offset + strings.size - 1])
        strings.size--;
    return strings;
}

static const char *read_elf_header(struct jitw_elf *elf, size_t *section_names)
{
    const uint8_t identity[] = {
        0x7f, 'E', 'L', 'F', sizeof(uintptr_t) / 4, __BYTE_ORDER__ == __ORDER_BIG_ENDIAN__ ? 2 : 1};
    struct jitw_elf_header *header = &elf->header;
    if (elf->size < sizeof *header || memcmp(elf->bytes, identity, 4) != 0)
        return "it does not start with an ELF header";
    memcpy(header, elf->bytes, sizeof *header);
    if (memcmp(header->identity, identity, sizeof identity) != 0 || header->machine != JITW_MACHINE)
        return "it is for another CPU";
    if (header->type < JITW_ET_REL || header->type > JITW_ET_DYN)
        return "it is not of type ET_REL, ET_EXEC or ET_DYN";

    /* Numbers that are too large for the header are in the first section. */
    struct jitw_elf_section first;
    if (!header->sections || header->section_size != sizeof first ||
        !lies_within(header->sections, sizeof first, elf->size))
        return "its section table is missing";
    memcpy(&first, elf->bytes + header->sections, sizeof first);
    elf->section_count = header->section_count ? header->section_count : first.size;
    *section_names = header->section_names == JITW_SHN_XINDEX ? first.link : header->section_names;
    return elf->section_count > (elf->size - header->sections) / sizeof first
               ? "its section table is cut short"
               : NULL;
}

static void find_eh_frame(const struct jitw_elf *elf, size_t section_names,
                          struct jitw_contents *contents)
{
    struct jitw_elf_section names = strings_at(elf, section_names);
    for (size_t i = 1; i < elf->section_count; i++) {
        struct jitw_elf_section section = section_at(elf, i);
        if (section.address && section.size <= elf->size && section.name < names.size &&
            strcmp((const char *)elf->bytes + names.offset + section.name, ".eh_frame") == 0) {
            contents->eh_frame_address = section.address;
            contents->eh_frame_size = section.size;
            return;
        }
    }
}

/* False unless the symbol lies wholly in a section of code that has been given an address. */
static bool place_symbol(const struct jitw_elf *elf, const struct jitw_elf_symbol *symbol,
                         struct jitw_elf_section section, struct jitw_symbol *placed)
{
    uintptr_t offset = symbol->value - (elf->header.type == JITW_ET_REL ? 0 : section.address);
    if (JITW_MACHINE == JITW_EM_ARM)
        offset &= ~(uintptr_t)1; /* the mark of Thumb code */
    if (!(section.flags & JITW_SHF_EXECINSTR) || !section.address ||
        !lies_within(section.address, section.size, UINTPTR_MAX) ||
        !lies_within(offset, symbol->size, section.size) || symbol->size > MAX_SYMBOL_SIZE)
        return false;
    placed->address = section.address + offset;
    placed->size = (uint32_t)symbol->size;
    placed->bytes = section.type == JITW_SHT_NOBITS ? 0 : (uint32_t)(section.offset + offset);
    return true;
}

static void find_functions(const struct jitw_elf *elf, struct jitw_elf_section table,
                           struct jitw_contents *contents)
{
    struct jitw_elf_section names = strings_at(elf, table.link);
    struct jitw_elf_section large_indexes = section_of_type(elf, JITW_SHT_SYMTAB_SHNDX);
    struct jitw_elf_symbol symbol;
    size_t count = table.size / sizeof symbol;
    for (size_t i = 0; i < count; i++) {
        memcpy(&symbol, elf->bytes + table.offset + i * sizeof symbol, sizeof symbol);
        if ((symbol.info & 0xf) != JITW_STT_FUNC || !symbol.section || !symbol.size)
            continue;
        contents->claims_functions = true;
        uint32_t index = symbol.section < JITW_SHN_LORESERVE ? symbol.section : 0;
        if (symbol.section == JITW_SHN_XINDEX && i < large_indexes.size / sizeof index)
            memcpy(&index, elf->bytes + large_indexes.offset + i * sizeof index, sizeof index);
        struct jitw_symbol placed = {
            .name = (uint32_t)(names.offset + symbol.name),
            .rank = (uint32_t)(symbol.info >> 4 == JITW_STB_GLOBAL ? i : count + i),
        };
        if (symbol.name < names.size && elf->bytes[placed.name] &&
            place_symbol(elf, &symbol, section_at(elf, index), &placed))
            jitw_put(&contents->symbols, &placed, sizeof placed);
    }
}

static int compare_symbols(const void *left, const void *right)
{
    const struct jitw_symbol *a = left, *b = right;
    if (a->address != b->address)
        return a->address < b->address ? -1 : 1;
    return (a->rank > b->rank) - (a->rank < b->rank);
}

int jitw_read_object(struct jitw_span object, struct jitw_contents *contents)
{
    *contents = (struct jitw_contents){.claims_functions = false};
    jitw_buffer_init(&contents->symbols);
    struct jitw_elf elf = {.bytes = object.bytes, .size = object.size};
    size_t section_names = 0;
    const char *fault = read_elf_header(&elf, &section_names);
    if (fault)
        return JITW_FAIL(-ENOEXEC, "the object cannot be logged: %s", fault);
    struct jitw_elf_section table = section_of_type(&elf, JITW_SHT_SYMTAB);
    if (!table.type)
        table = section_of_type(&elf, JITW_SHT_DYNSYM);
    if (!table.type)
        return JITW_FAIL(-ENOEXEC, "the object cannot be logged: it has no whole symbol table");
    find_functions(&elf, table, contents);
    find_eh_frame(&elf, section_names, contents);
    qsort(contents->symbols.bytes, contents->symbols.size / sizeof(struct jitw_symbol),
          sizeof(struct jitw_symbol), compare_symbols);
    return jitw_buffer_status(&contents->symbols);
}
