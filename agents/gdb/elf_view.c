#include "agents/gdb/elf_view.h"

#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agents/gdb/peek.h"

#define PIECE_SIZE 32u
#define BLOCK_SIZE 4096u

struct view {
    const char *bytes;
    size_t size;
    size_t sections, section_count;
};

struct search {
    const char *name;
    size_t least_size;
    uintptr_t *values;
    size_t count, room;
};

static bool lies_in(const struct view *view, size_t offset, size_t size)
{
    return offset <= view->size && size <= view->size - offset;
}

static ElfW(Shdr) section_at(const struct view *view, size_t index)
{
    ElfW(Shdr) section = {0};
    if (index < view->section_count)
        memcpy(&section, view->bytes + view->sections + index * sizeof section, sizeof section);
    return section;
}

static struct view view_of(const void *bytes, size_t size)
{
    struct view view = {bytes, size, 0, 0};
    const ElfW(Ehdr) *header = bytes;
    if (size < sizeof *header || memcmp(header->e_ident, ELFMAG, SELFMAG) != 0 ||
        header->e_shentsize != sizeof(ElfW(Shdr)) ||
        !lies_in(&view, header->e_shoff, sizeof(ElfW(Shdr))))
        return view;
    view.sections = header->e_shoff;
    view.section_count = 1;
    size_t count = header->e_shnum ? header->e_shnum : section_at(&view, 0).sh_size;
    view.section_count = count <= (size - view.sections) / sizeof(ElfW(Shdr)) ? count : 0;
    return view;
}

static void search_table(const struct view *view, ElfW(Shdr) table, struct search *search)
{
    ElfW(Shdr) names = section_at(view, table.sh_link);
    size_t name_size = strlen(search->name) + 1;
    if (!lies_in(view, table.sh_offset, table.sh_size) ||
        !lies_in(view, names.sh_offset, names.sh_size) || names.sh_size < name_size)
        return;
    ElfW(Sym) symbol;
    for (size_t i = 0; i < table.sh_size / sizeof symbol && search->count < search->room; i++) {
        memcpy(&symbol, view->bytes + table.sh_offset + i * sizeof symbol, sizeof symbol);
        if (ELF32_ST_TYPE(symbol.st_info) == STT_OBJECT && symbol.st_shndx != SHN_UNDEF &&
            symbol.st_size >= search->least_size && symbol.st_name <= names.sh_size - name_size &&
            memcmp(view->bytes + names.sh_offset + symbol.st_name, search->name, name_size) == 0)
            search->values[search->count++] = symbol.st_value;
    }
}

size_t elf_find_variables(const char *path, const char *name, size_t least_size, uintptr_t *values,
                          size_t room)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return 0;
    struct stat status;
    size_t size = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (bytes == MAP_FAILED)
        return 0;
    struct view view = view_of(bytes, size);
    struct search search = {name, least_size, values, 0, room};
    for (size_t i = 0; i < view.section_count; i++) {
        ElfW(Shdr) section = section_at(&view, i);
        if (section.sh_type == SHT_SYMTAB || section.sh_type == SHT_DYNSYM)
            search_table(&view, section, &search);
    }
    munmap(bytes, size);
    return search.count;
}

static bool is_placed_code(ElfW(Shdr) section)
{
    return section.sh_flags & SHF_EXECINSTR && section.sh_addr &&
           section.sh_addr + section.sh_size > section.sh_addr;
}

struct range elf_first_code(const void *bytes, size_t size)
{
    struct view view = view_of(bytes, size);
    for (size_t i = 0; i < view.section_count; i++) {
        ElfW(Shdr) section = section_at(&view, i);
        if (is_placed_code(section))
            return (struct range){section.sh_addr, section.sh_addr + section.sh_size};
    }
    return (struct range){0, 0};
}

/* Relocation fills in zeros, and changes few other bytes. */
static void count_piece(const char *code, const char *unrelocated, size_t size,
                        struct arrival *arrival)
{
    size_t equal = 0, different = 0;
    for (size_t i = 0; i < size; i++)
        if (unrelocated[i])
            ++*(code[i] == unrelocated[i] ? &equal : &different);
    if (different > equal)
        arrival->missing++;
    else if (equal)
        arrival->present++;
}

static size_t at_most(size_t size, size_t most)
{
    return size < most ? size : most;
}

static void count_block(uintptr_t address, const char *unrelocated, size_t size,
                        struct arrival *arrival)
{
    static char code[BLOCK_SIZE]; /* the host's stack may be small */
    if (!peek(code, address, size))
        memset(code, 0, size);
    for (size_t at = 0; at < size; at += PIECE_SIZE)
        count_piece(code + at, unrelocated + at, at_most(size - at, PIECE_SIZE), arrival);
}

struct arrival elf_code_arrival(const void *bytes, size_t size)
{
    struct view view = view_of(bytes, size);
    struct arrival arrival = {0, 0};
    size_t left = size; /* bounds the work, should sections share their bytes */
    for (size_t i = 0; i < view.section_count; i++) {
        ElfW(Shdr) section = section_at(&view, i);
        if (!is_placed_code(section) || section.sh_type == SHT_NOBITS || section.sh_size > left ||
            !lies_in(&view, section.sh_offset, section.sh_size))
            continue;
        left -= section.sh_size;
        for (size_t at = 0; at < section.sh_size; at += BLOCK_SIZE)
            count_block(section.sh_addr + at, view.bytes + section.sh_offset + at,
                        at_most(section.sh_size - at, BLOCK_SIZE), &arrival);
    }
    return arrival;
}
