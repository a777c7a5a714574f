#include "native/symbols.h"

#include <limits.h>

#include "base/number.h"
#include "base/search.h"
#include "native/elf_file.h"

#define SYMBOLS_AHEAD 16u

/* Such as $x and $d, by which Arm and RISC-V tell code from data. */
static bool is_marker(const char *name)
{
    return name[0] == '$' && name[1] && strchr("adtx", name[1]) &&
           (!name[2] || name[2] == '.' || name[2] == 'r');
}

static bool can_name_code(const GElf_Sym *symbol)
{
    unsigned type = GELF_ST_TYPE(symbol->st_info);
    unsigned visibility = GELF_ST_VISIBILITY(symbol->st_other);
    return type == STT_FUNC || type == STT_GNU_IFUNC || type == STT_OBJECT ||
           (type == STT_NOTYPE && visibility != STV_HIDDEN && visibility != STV_INTERNAL);
}

/* For each section, where it ends if it holds code, and otherwise 0. */
static uint64_t *list_code_ends(Elf *elf, size_t count)
{
    uint64_t *ends = memory_zeroed(count + 1, sizeof *ends);
    GElf_Shdr header;
    for (size_t i = 1; i < count; i++)
        if (gelf_getshdr(elf_getscn(elf, i), &header) && header.sh_flags & SHF_EXECINSTR)
            ends[i] = saturating_add(header.sh_addr, header.sh_size);
    return ends;
}

/* Up to the last NUL, so that every name in it ends. */
static struct cursor string_table(Elf *elf, size_t section)
{
    /* This checks the section's type, and decompresses it. */
    const char *start = elf_strptr(elf, section, 0);
    Elf_Data *data = start ? elf_getdata(elf_getscn(elf, section), NULL) : NULL;
    const char *last = data && data->d_buf == start ? memrchr(start, 0, data->d_size) : NULL;
    return cursor_over(start, last ? (size_t)(last - start) : 0, false);
}

/* Most names are never wanted, and reading them all would take longer than the rest. */
static void add_table(struct symbols *symbols, Elf *elf, Elf_Data *table, struct cursor strings)
{
    GElf_Ehdr file;
    size_t section_count;
    if (!gelf_getehdr(elf, &file) || elf_getshdrnum(elf, &section_count) != 0)
        return;
    uint64_t *ends = list_code_ends(elf, section_count);
    ARRAY_RESERVE(&symbols->list, table ? table->d_size / sizeof(Elf64_Sym) : 0);
    GElf_Sym entry;
    for (int i = 0; i < INT_MAX && gelf_getsym(table, i, &entry); i++) {
        if (entry.st_shndx >= section_count || !ends[entry.st_shndx] || !can_name_code(&entry))
            continue;
        const char *name = entry.st_name && entry.st_name < strings.left
                               ? (const char *)strings.next + entry.st_name
                               : NULL;
        if (!name || (GELF_ST_TYPE(entry.st_info) == STT_NOTYPE && is_marker(name)))
            continue;
        bool marks_thumb = file.e_machine == EM_ARM && GELF_ST_TYPE(entry.st_info) == STT_FUNC;
        uint64_t start = entry.st_value & ~(uint64_t)marks_thumb;
        unsigned binding = GELF_ST_BIND(entry.st_info);
        *ARRAY_PUSH(&symbols->list) = (struct symbol){
            .start = start,
            .end = entry.st_size ? saturating_add(start, entry.st_size) : ends[entry.st_shndx],
            .name = name,
            .binding = binding == STB_WEAK     ? SYMBOL_WEAK
                       : binding == STB_GLOBAL ? SYMBOL_GLOBAL
                                               : SYMBOL_LOCAL,
            .is_unsized = !entry.st_size,
        };
    }
    free(ends);
}

bool symbols_add_elf(struct symbols *symbols, Elf *elf, uint32_t section_type)
{
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (gelf_getshdr(section, &header) && header.sh_type == section_type) {
            add_table(symbols, elf, elf_getdata(section, NULL), string_table(elf, header.sh_link));
            return true;
        }
    return false;
}

bool symbols_may_hold(const struct symbols *symbols, uint64_t address)
{
    ARRAY_FOR_EACH(symbol, &symbols->list)
        if (address - symbol->start < symbol->end - symbol->start)
            return true;
    return false;
}

/* `a` comes later in the table. */
static bool is_better(const struct symbol *a, const struct symbol *b)
{
    if (!*a->name || !*b->name)
        return *a->name;
    if (a->is_unsized || b->is_unsized)
        return b->is_unsized;
    if (a->binding != b->binding)
        return a->binding > b->binding;
    size_t underscores_a = strspn(a->name, "_");
    size_t underscores_b = strspn(b->name, "_");
    if (underscores_a != underscores_b)
        return underscores_a < underscores_b;
    return strlen(a->name) > strlen(b->name);
}

/* The list stays as it is, since moving a large one costs more than the rest. */
void symbols_finish(struct symbols *symbols)
{
    struct symbol *list = symbols->list.items;
    size_t count = symbols->list.count;
    struct keyed *order = symbols->order = memory_resize(NULL, count + 1, sizeof *order);
    for (size_t i = 0; i < count; i++)
        order[i] = (struct keyed){list[i].start, i};
    sort_keyed(order, count);
    size_t kept = 0;
    for (size_t next = 0; next < count;) {
        __builtin_prefetch(&list[order[min_u64(next + SYMBOLS_AHEAD, count - 1)].value]);
        struct symbol *best = &list[order[next++].value];
        for (; next < count && order[next].key == best->start; next++)
            if (is_better(&list[order[next].value], best))
                best = &list[order[next].value];
        best->enclosing = kept ? (uint32_t)order[kept - 1].value : NO_INDEX;
        while (best->enclosing != NO_INDEX && list[best->enclosing].end <= best->start)
            best->enclosing = list[best->enclosing].enclosing;
        /* A label inside a function does not end the function. */
        if (best->is_unsized && best->enclosing != NO_INDEX)
            continue;
        if (best->is_unsized && next < count)
            best->end = min_u64(best->end, order[next].key);
        order[kept++] = (struct keyed){best->start, (uint64_t)(best - list)};
    }
    symbols->order_count = kept;
}

void symbols_free(struct symbols *symbols)
{
    free(symbols->list.items);
    free(symbols->order);
    string_set_free(&symbols->made_names);
}

const struct symbol *symbols_find(const struct symbols *symbols, uint64_t address)
{
    size_t started = COUNT_PASSING(symbols->order_count, i, symbols->order[i].key <= address);
    uint32_t index = started ? (uint32_t)symbols->order[started - 1].value : NO_INDEX;
    while (index != NO_INDEX &&
           (symbols->list.items[index].end <= address || !*symbols->list.items[index].name))
        index = symbols->list.items[index].enclosing;
    return index == NO_INDEX ? NULL : &symbols->list.items[index];
}
