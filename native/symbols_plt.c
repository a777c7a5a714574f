/* A stub jumps through a slot, and the slot's relocation says to which function. */
#include <limits.h>

#include "base/number_map.h"
#include "native/elf_file.h"
#include "native/symbols.h"

/* Stubs of functions whose slots are filled at start-up, since their addresses are taken too. */
#define EAGER_STUBS ".plt.got"

#define ENDBR64 0xfa1e0ff3u
#define BTI_C 0xd503245fu
#define BR_X17 0xd61f0220u

enum {
    USUAL_STUB_SIZE = 16,
    X86_64_SHORT_STUB_SIZE = 8,
    AARCH64_GUARDED_STUB_SIZE = 24,
    AARCH64_HEADER_SIZE = 32,
};

struct stub_format {
    uint16_t machine;
    size_t header_size; /* of a section, before its first stub */
    size_t (*measure)(struct cursor stubs, bool is_eager);
    /* The slot through which the stub at `address` jumps, or 0. */
    uint64_t (*decode)(struct cursor stub, uint64_t address);
};

/* Steps over the next four bytes if they are this instruction. */
static bool skip_instruction(struct cursor *code, uint32_t instruction)
{
    struct cursor after = *code;
    if (cursor_u32(&after) != instruction)
        return false;
    *code = after;
    return true;
}

static size_t measure_x86_64(struct cursor stubs, bool is_eager)
{
    return is_eager && !skip_instruction(&stubs, ENDBR64) ? X86_64_SHORT_STUB_SIZE
                                                          : USUAL_STUB_SIZE;
}

/* [endbr64] [bnd] jmp *slot(%rip) */
static uint64_t decode_x86_64(struct cursor stub, uint64_t address)
{
    size_t size = stub.left;
    skip_instruction(&stub, ENDBR64);
    if (stub.left && *stub.next == 0xf2)
        cursor_take(&stub, 1);
    bool is_jump = cursor_u16(&stub) == 0x25ff;
    int32_t distance = (int32_t)cursor_u32(&stub);
    return is_jump && !stub.overrun ? address + (size - stub.left) + (uint64_t)distance : 0;
}

/* A landing pad before it, or a check of the pointer's signature, moves the jump. */
static size_t measure_aarch64(struct cursor stubs, bool is_eager)
{
    (void)is_eager;
    cursor_take(&stubs, USUAL_STUB_SIZE - sizeof(uint32_t));
    return skip_instruction(&stubs, BR_X17) ? USUAL_STUB_SIZE : AARCH64_GUARDED_STUB_SIZE;
}

/* [bti c] adrp x16, slot; ldr x17, [x16, #slot] */
static uint64_t decode_aarch64(struct cursor stub, uint64_t address)
{
    if (skip_instruction(&stub, BTI_C))
        address += sizeof(uint32_t);
    uint32_t adrp = cursor_u32(&stub);
    uint32_t load = cursor_u32(&stub);
    if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0;
    uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
    pages -= (pages & 1u << 20) << 1;
    return (address & ~UINT64_C(0xfff)) + (pages << 12) + (load >> 10 & 0xfff) * 8;
}

static const struct stub_format formats[] = {
    {EM_X86_64, 0, measure_x86_64, decode_x86_64},
    {EM_AARCH64, AARCH64_HEADER_SIZE, measure_aarch64, decode_aarch64},
};

/* Maps each slot to the name of its function. */
static void list_slots(Elf *elf, const char *section_name, struct number_map *slots)
{
    GElf_Shdr header;
    GElf_Shdr table_header;
    Elf_Data *relocations = elf_getdata(elf_find_section(elf, section_name, &header), NULL);
    Elf_Scn *table = relocations ? elf_getscn(elf, header.sh_link) : NULL;
    if (!table || !gelf_getshdr(table, &table_header))
        return;
    Elf_Data *entries = elf_getdata(table, NULL);
    GElf_Rela relocation;
    GElf_Sym symbol;
    for (int i = 0; i < INT_MAX && gelf_getrela(relocations, i, &relocation); i++)
        if (GELF_R_SYM(relocation.r_info) &&
            gelf_getsym(entries, (int)GELF_R_SYM(relocation.r_info), &symbol))
            *number_map_at(slots, relocation.r_offset, 0) =
                (uintptr_t)elf_strptr(elf, table_header.sh_link, symbol.st_name);
}

static void add_stubs(struct symbols *symbols, Elf *elf, const char *section_name,
                      const struct stub_format *format, const struct number_map *slots)
{
    GElf_Shdr header;
    if (!elf_find_section(elf, section_name, &header))
        return;
    struct cursor stubs = elf_section_bytes(elf, section_name);
    stubs.swap = HOST_IS_BIG_ENDIAN; /* instructions are little-endian, whatever the data is */
    cursor_take(&stubs, format->header_size);
    size_t size = format->measure(stubs, strcmp(section_name, EAGER_STUBS) == 0);
    for (uint64_t address = header.sh_addr + format->header_size; stubs.left >= size;
         address += size) {
        const uint64_t *target =
            number_map_find(slots, format->decode(cursor_slice(&stubs, size, 1), address), 0);
        if (!target || !*target)
            continue;
        char *name = string_format("%s@plt", (const char *)(uintptr_t)*target);
        *ARRAY_PUSH(&symbols->list) = (struct symbol){
            .start = address,
            .end = address + size,
            .name = string_set_keep(&symbols->made_names, name),
        };
        free(name);
    }
}

static const struct stub_format *format_of(Elf *elf)
{
    GElf_Ehdr file;
    for (size_t i = 0; i < LENGTH_OF(formats); i++)
        if (gelf_getehdr(elf, &file) && file.e_machine == formats[i].machine)
            return &formats[i];
    return NULL;
}

void symbols_add_plt(struct symbols *symbols, Elf *elf)
{
    const struct stub_format *format = format_of(elf);
    if (!format)
        return;
    struct number_map slots = {0};
    GElf_Shdr unused;
    list_slots(elf, ".rela.plt", &slots);
    if (elf_find_section(elf, EAGER_STUBS, &unused))
        list_slots(elf, ".rela.dyn", &slots);
    add_stubs(symbols, elf, ".plt", format, &slots);
    add_stubs(symbols, elf, ".plt.sec", format, &slots);
    add_stubs(symbols, elf, EAGER_STUBS, format, &slots);
    number_map_free(&slots);
}
