/* The input is an ELF file. What we inflate from it must be what libelf would have. */
#include <string.h>

#include "native/elf_writer.h"
#include "native/inflated_dwarf.h"
#include "tests/fuzz/harness.h"

/* Sections keep their order, so each is the first of its name after the one before. */
static Elf_Scn *next_named(Elf *elf, Elf_Scn *section, const char *name, GElf_Shdr *header)
{
    size_t names;
    REQUIRE(elf_getshdrstrndx(elf, &names) == 0);
    do {
        section = elf_nextscn(elf, section);
        REQUIRE(section && gelf_getshdr(section, header));
    } while (header->sh_type == SHT_NOBITS || !header->sh_size ||
             strcmp(elf_strptr(elf, names, header->sh_name), name) != 0);
    return section;
}

static void compare_sections(Elf *inflated, Elf *elf, const uint8_t *original)
{
    size_t names;
    REQUIRE(elf_getshdrstrndx(inflated, &names) == 0);
    Elf_Scn *theirs = NULL;
    for (size_t number = 1; number < names; number++) {
        GElf_Shdr header;
        Elf_Scn *ours = elf_getscn(inflated, number);
        REQUIRE(gelf_getshdr(ours, &header));
        theirs = next_named(elf, theirs, elf_strptr(inflated, names, header.sh_name), &header);
        if (header.sh_flags & SHF_COMPRESSED && elf_compress(theirs, 0, 0) < 0)
            continue;
        const Elf_Data *got = elf_rawdata(ours, NULL), *wanted = elf_rawdata(theirs, NULL);
        REQUIRE(got && wanted && got->d_size == wanted->d_size);
        /* libelf changes its headers as it inflates, and a section may lie over those. */
        const void *contents =
            header.sh_flags & SHF_COMPRESSED ? wanted->d_buf : original + header.sh_offset;
        REQUIRE(!got->d_size || memcmp(got->d_buf, contents, got->d_size) == 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    elf_writer_initialize();
    char *copy = memory_copy(bytes, size);
    Elf *elf = elf_memory(copy, size);
    struct elf_file inflated;
    if (inflated_dwarf_open(&inflated, elf))
        compare_sections(inflated.elf, elf, bytes);
    elf_file_close(&inflated);
    elf_end(elf);
    free(copy);
    return 0;
}
