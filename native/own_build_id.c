#include "native/own_build_id.h"

#include <gelf.h>

#include "base/hash.h"
#include "base/number.h"

#define MARK "jitd"
#define MARK_SIZE (sizeof MARK - 1)
#define SECTION_NAME ".note.gnu.build-id"

struct note {
    Elf32_Nhdr header;
    char name[sizeof ELF_NOTE_GNU];
    uint8_t id[PERFDATA_BUILD_ID_SIZE];
};

struct build_id own_build_id_for_lost(void)
{
    struct build_id id = build_id_from(MARK, MARK_SIZE);
    id.size = PERFDATA_BUILD_ID_SIZE;
    return id;
}

struct build_id own_build_id_of(const struct stat *file)
{
    const uint64_t facts[] = {file->st_dev, file->st_ino, (uint64_t)file->st_size,
                              (uint64_t)file->st_ctim.tv_sec, (uint64_t)file->st_ctim.tv_nsec};
    struct digest digest = {0};
    digest_add(&digest, facts, sizeof facts);
    struct build_id id = own_build_id_for_lost();
    digest_finish(&digest, id.bytes + MARK_SIZE, id.size - MARK_SIZE);
    return id;
}

bool build_id_is_own(const struct build_id *id)
{
    return id->size == PERFDATA_BUILD_ID_SIZE && memcmp(id->bytes, MARK, MARK_SIZE) == 0;
}

static bool append_data(Elf_Scn *section, Elf_Data contents)
{
    Elf_Data *data = elf_newdata(section);
    contents.d_version = EV_CURRENT;
    if (data)
        *data = contents;
    return data;
}

/* libelf would fill the disk up to a part that claims to lie far past the end. */
static bool lies_within(Elf *elf, const GElf_Ehdr *header, uint64_t end)
{
    GElf_Shdr part;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));)
        if (!gelf_getshdr(section, &part) ||
            (part.sh_type != SHT_NOBITS && saturating_add(part.sh_offset, part.sh_size) > end))
            return false;
    return header->e_phoff <= end;
}

/* The note, the longer table of names and the section headers go after the file's end. */
static bool add_section(Elf *elf, uint64_t end, struct note *note)
{
    static char name[] = SECTION_NAME;
    GElf_Ehdr header;
    GElf_Shdr names_header;
    size_t names_index;
    if (!gelf_getehdr(elf, &header) || elf_getshdrstrndx(elf, &names_index) || !names_index ||
        !lies_within(elf, &header, end))
        return false;
    Elf_Scn *names = elf_getscn(elf, names_index);
    if (!gelf_getshdr(names, &names_header) || !elf_getdata(names, NULL))
        return false;
    GElf_Shdr note_header = {.sh_name = (GElf_Word)names_header.sh_size,
                             .sh_type = SHT_NOTE,
                             .sh_offset = align_up(end, 4),
                             .sh_size = sizeof *note,
                             .sh_addralign = 4};
    names_header.sh_offset = note_header.sh_offset + sizeof *note;
    names_header.sh_size += sizeof name;
    header.e_shoff = align_up(names_header.sh_offset + names_header.sh_size, 8);
    Elf_Scn *section = elf_newscn(elf);
    elf_flagelf(elf, ELF_C_SET, ELF_F_LAYOUT | ELF_F_DIRTY);
    return append_data(section, (Elf_Data){.d_buf = note,
                                           .d_type = ELF_T_NHDR,
                                           .d_size = sizeof *note,
                                           .d_align = 4}) &&
           append_data(names, (Elf_Data){.d_buf = name,
                                         .d_type = ELF_T_BYTE,
                                         .d_size = sizeof name,
                                         .d_off = note_header.sh_name,
                                         .d_align = 1}) &&
           gelf_update_shdr(section, &note_header) && gelf_update_shdr(names, &names_header) &&
           gelf_update_ehdr(elf, &header) && elf_update(elf, ELF_C_WRITE) >= 0;
}

bool own_build_id_add(int fd, const struct build_id *id)
{
    struct note note = {{sizeof note.name, sizeof note.id, NT_GNU_BUILD_ID}, ELF_NOTE_GNU, {0}};
    memcpy(note.id, id->bytes, sizeof note.id);
    struct stat status;
    Elf *elf = elf_begin(fd, ELF_C_RDWR, NULL);
    bool ok = fstat(fd, &status) == 0 && add_section(elf, (uint64_t)status.st_size, &note);
    elf_end(elf);
    return ok;
}
