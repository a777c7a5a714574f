/* A stub jumps through a slot, and the slot's relocation says to which function. */
#include <limits.h>

#include "base/number_map.h"
#include "report/elf_file.h"
#include "report/symbols.h"

#define STUB_SIZE 16u

/* The slot through which the stub at `address` jumps, or 0. */
typedef uint64_t slot_decoder(struct cursor stub, uint64_t address);

/* [endbr64] [bnd] jmp *slot(%rip) */
static uint64_t decode_x86_64(struct cursor stub, uint64_t address)
{
    size_t size = stub.left;
    if (size >= 4 && memcmp(stub.next, "\xf3\x0f\x1e\xfa", 4) == 0)
        cursor_take(&stub, 4);
    if (stub.left && *stub.next == 0xf2)
        cursor_take(&stub, 1);
    bool is_jump = cursor_u16(&stub) == 0x25ff;
    int32_t distance = (int32_t)cursor_u32(&stub);
    return is_jump && !stub.overrun ? address + (size - stub.left) + (uint64_t)distance : 0;
}

/* adrp x16, slot; ldr x17, [x16, #slot] */
static uint64_t decode_aarch64(struct cursor stub, uint64_t address)
{
    uint32_t adrp = cursor_u32(&stub);
    uint32_t load = cursor_u32(&stub);
    if ((adrp & 0x9f00001f) != 0x90000010 || (load & 0xffc003ff) != 0xf9400211)
        return 0;
    uint64_t pages = (adrp >> 5 & 0x7ffff) << 2 | (adrp >> 29 & 3);
    pages -= (pages & 1u << 20) << 1;
    return (address & ~UINT64_C(0xfff)) + (pages << 12) + (load >> 10 & 0xfff) * 8;
}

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
                      slot_decoder *decode, const struct number_map *slots)
{
    GElf_Shdr header;
    if (!elf_find_section(elf, section_name, &header))
        return;
    struct cursor stubs = elf_section_bytes(elf, section_name);
    uint64_t size = header.sh_entsize == STUB_SIZE / 2 ? STUB_SIZE / 2 : STUB_SIZE;
    for (uint64_t address = header.sh_addr; stubs.left >= size; address += size) {
        const uint64_t *target =
            number_map_find(slots, decode(cursor_slice(&stubs, size, 1), address), 0);
        if (!target || !*target)
            continue;
        char *name = string_format("%s@plt", (const char *)(uintptr_t)*target);
        uint32_t kept = string_set_add(&symbols->made_names, name);
        free(name);
        *ARRAY_PUSH(&symbols->list) = (struct symbol){
            .start = address,
            .end = address + size,
            .name = symbols->made_names.strings.items[kept],
        };
    }
}

void symbols_add_plt(struct symbols *symbols, Elf *elf)
{
    GElf_Ehdr file;
    if (!gelf_getehdr(elf, &file) || (file.e_machine != EM_X86_64 && file.e_machine != EM_AARCH64))
        return;
    slot_decoder *decode = file.e_machine == EM_X86_64 ? decode_x86_64 : decode_aarch64;
    struct number_map slots = {0};
    list_slots(elf, ".rela.plt", &slots);
    add_stubs(symbols, elf, ".plt", decode, &slots);
    add_stubs(symbols, elf, ".plt.sec", decode, &slots);
    number_map_free(&slots);
}
