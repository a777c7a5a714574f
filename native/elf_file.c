#include "native/elf_file.h"

#include "base/files/input.h"
#include "native/elf_writer.h"
#include "native/native_file.h"

/* A small file is read rather than mapped: an injection may leave more than a process can map. */
#define LARGEST_COPIED_FILE (16u << 10)

/* Sections come first, since the segments of perf's own images are wrong in some versions. */
static void list_code(struct elf_file *file)
{
    GElf_Shdr section;
    for (Elf_Scn *scn = NULL; (scn = elf_nextscn(file->elf, scn));)
        if (gelf_getshdr(scn, &section) && section.sh_flags & SHF_EXECINSTR &&
            section.sh_type != SHT_NOBITS)
            *ARRAY_PUSH(&file->code) =
                (struct elf_extent){section.sh_offset, section.sh_size, section.sh_addr};
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(file->elf, i, &segment); i++)
        if (segment.p_type == PT_LOAD && segment.p_flags & PF_X)
            *ARRAY_PUSH(&file->code) =
                (struct elf_extent){segment.p_offset, segment.p_filesz, segment.p_vaddr};
}

static bool finish_opening(struct elf_file *file)
{
    GElf_Ehdr header;
    if (!file->elf || !gelf_getehdr(file->elf, &header)) {
        elf_file_close(file);
        return false;
    }
    file->build_id = build_id_from_elf(file->elf);
    list_code(file);
    return true;
}

bool elf_file_open(struct elf_file *file, const char *path, struct error *error)
{
    *file = (struct elf_file){0};
    struct input input;
    if (!input_open(&input, path, INPUT_ANY_OWNER, error))
        return false;
    elf_writer_initialize();
    file->path = string_copy(path);
    file->status = input.status;
    if (input.size <= LARGEST_COPIED_FILE) {
        file->copy = memory_resize(NULL, (size_t)input.size, 1);
        if (input_read(input.fd, path, 0, file->copy, (size_t)input.size, error))
            file->elf = elf_memory(file->copy, (size_t)input.size);
    } else {
        file->elf = elf_begin(input.fd, ELF_C_READ_MMAP, NULL);
        if (file->elf && elf_kind(file->elf) == ELF_K_ELF)
            elf_cntl(file->elf, ELF_C_FDREAD);
    }
    input_close(&input);
    return finish_opening(file) || FAIL(error, path, NO_OFFSET, "is not an ELF file");
}

Dwarf_CFI *elf_file_open_frames(struct elf_file *file, const char *path)
{
    *file = (struct elf_file){0};
    struct input input;
    struct error ignored;
    if (!input_open(&input, path, INPUT_ANY_OWNER, &ignored))
        return NULL;
    elf_writer_initialize();
    file->elf = elf_begin(input.fd, ELF_C_READ, NULL);
    /* Without the section, libdw would read the whole file in search of the tables. */
    GElf_Shdr header;
    Dwarf_CFI *frames = finish_opening(file) && elf_find_section(file->elf, ".eh_frame", &header)
                            ? dwarf_getcfi_elf(file->elf)
                            : NULL;
    elf_cntl(file->elf, ELF_C_FDDONE);
    input_close(&input);
    return frames;
}

bool elf_file_open_vdso(struct elf_file *file)
{
    *file = (struct elf_file){0};
    size_t size;
    const void *bytes = vdso_bytes(&size);
    if (!bytes)
        return false;
    elf_writer_initialize();
    file->copy = memory_copy(bytes, size);
    file->elf = elf_memory(file->copy, size);
    return finish_opening(file);
}

void elf_file_close(struct elf_file *file)
{
    elf_end(file->elf);
    free(file->path);
    free(file->copy);
    free(file->code.items);
    *file = (struct elf_file){0};
}

bool elf_file_address(const struct elf_file *file, uint64_t offset, uint64_t *address)
{
    ARRAY_FOR_EACH(extent, &file->code)
        if (offset - extent->offset < extent->size) {
            *address = offset - extent->offset + extent->address;
            return true;
        }
    return false;
}

Elf_Scn *elf_find_section(Elf *elf, const char *name, GElf_Shdr *header)
{
    size_t names;
    if (!elf || elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (!gelf_getshdr(section, header) || header->sh_type == SHT_NOBITS)
            continue;
        const char *found = elf_strptr(elf, names, header->sh_name);
        if (found && strcmp(found, name) == 0)
            return section;
    }
    return NULL;
}

struct cursor elf_section_bytes(Elf *elf, const char *name)
{
    GElf_Shdr header;
    Elf_Data *data = elf_rawdata(elf_find_section(elf, name, &header), NULL);
    if (!data || !data->d_buf)
        return (struct cursor){0};
    bool is_big_endian = elf_getident(elf, NULL)[EI_DATA] == ELFDATA2MSB;
    return cursor_over(data->d_buf, data->d_size, is_big_endian != HOST_IS_BIG_ENDIAN);
}
