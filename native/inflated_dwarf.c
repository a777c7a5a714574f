#include "native/inflated_dwarf.h"

#include <libdeflate.h>

#include "base/text.h"
#include "native/elf_writer.h"

#define ALIGNMENT 8u
#define NAMES_AND_HEADERS_SIZE (16u << 10)

struct layout {
    struct elf_section sections[INFLATED_MOST_SECTIONS];
    struct cursor stored[INFLATED_MOST_SECTIONS];
    size_t count;
    uint64_t end;
    uint64_t limit;
    bool has_compressed;
};

/* Where variables live, and what macros there are, is a fifth of the whole. */
static bool is_wanted(const char *name)
{
    static const char *const unread[] = {".debug_loc", ".debug_mac", ".debug_pub", ".debug_names"};
    for (size_t i = 0; i < LENGTH_OF(unread); i++)
        if (text_starts_with(name, unread[i]))
            return false;
    return text_starts_with(name, ".debug_") || strcmp(name, ".gnu_debugaltlink") == 0;
}

static bool add_section(struct layout *layout, Elf *elf, Elf_Scn *section, const char *name,
                        GElf_Shdr header)
{
    Elf_Data *data = elf_rawdata(section, NULL);
    if (!data || !data->d_buf || layout->count == INFLATED_MOST_SECTIONS)
        return false;
    struct cursor stored = cursor_over(data->d_buf, data->d_size, false);
    header.sh_size = stored.left;
    if (header.sh_flags & SHF_COMPRESSED) {
        GElf_Chdr compression;
        if (!gelf_getchdr(section, &compression) || compression.ch_type != ELFCOMPRESS_ZLIB ||
            !cursor_take(&stored, gelf_fsize(elf, ELF_T_CHDR, 1, EV_CURRENT)))
            return false;
        header.sh_size = compression.ch_size;
        layout->has_compressed = true;
    }
    if (header.sh_size > saturating_subtract(layout->limit, layout->end))
        return false;
    header.sh_offset = layout->end;
    layout->end = align_up(layout->end + header.sh_size, ALIGNMENT);
    layout->stored[layout->count] = stored;
    layout->sections[layout->count++] = (struct elf_section){name, header, NULL};
    return true;
}

static bool lay_out(struct layout *layout, Elf *elf)
{
    size_t names, file_size;
    if (!elf_rawfile(elf, &file_size) || elf_getshdrstrndx(elf, &names) != 0)
        return false;
    layout->end = sizeof(Elf64_Ehdr);
    layout->limit = min_u64((uint64_t)file_size * INFLATED_MOST_GROWTH, INT32_MAX);
    GElf_Shdr header;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        if (!name || text_starts_with(name, ".zdebug_"))
            return false;
        if (header.sh_type != SHT_NOBITS && header.sh_size && is_wanted(name) &&
            !add_section(layout, elf, section, name, header))
            return false;
    }
    return layout->has_compressed;
}

static bool fill_sections(struct layout *layout, uint8_t *file)
{
    struct libdeflate_decompressor *inflater = memory_require(libdeflate_alloc_decompressor());
    bool ok = true;
    for (size_t i = 0; ok && i < layout->count; i++) {
        GElf_Shdr *header = &layout->sections[i].header;
        const struct cursor *stored = &layout->stored[i];
        uint8_t *out = file + header->sh_offset;
        if (header->sh_flags & SHF_COMPRESSED)
            ok = libdeflate_zlib_decompress(inflater, stored->next, stored->left, out,
                                            (size_t)header->sh_size, NULL) == LIBDEFLATE_SUCCESS;
        else
            memcpy(out, stored->next, stored->left);
        *header = (GElf_Shdr){.sh_type = SHT_PROGBITS,
                              .sh_flags = header->sh_flags & SHF_GROUP,
                              .sh_offset = header->sh_offset,
                              .sh_size = header->sh_size};
    }
    libdeflate_free_decompressor(inflater);
    return ok;
}

bool inflated_dwarf_open(struct elf_file *inflated, Elf *elf)
{
    *inflated = (struct elf_file){0};
    struct layout layout = {0};
    GElf_Ehdr header;
    if (!elf || !gelf_getehdr(elf, &header) || !lay_out(&layout, elf))
        return false;
    bool swap = (header.e_ident[EI_DATA] == ELFDATA2MSB) != HOST_IS_BIG_ENDIAN;
    struct buffer file = {.swap = swap};
    ARRAY_RESERVE(&file, (size_t)layout.end + NAMES_AND_HEADERS_SIZE);
    if (fill_sections(&layout, buffer_extend(&file, (size_t)layout.end))) {
        struct target target = {header.e_machine, header.e_ident[EI_CLASS] == ELFCLASS64};
        struct elf_parts parts = {.sections = layout.sections, .section_count = layout.count};
        struct buffer head = {.swap = swap};
        elf_writer_assemble(target, &parts, 0, &head, &file);
        memcpy(file.items, head.items, head.count);
        free(head.items);
        inflated->elf = elf_memory((char *)file.items, file.count);
    }
    inflated->copy = (char *)file.items;
    if (!inflated->elf)
        elf_file_close(inflated);
    return inflated->elf;
}
