/* Gives the writer an ELF object that is built here: sound, cut, or with a lie in it. */
#include <link.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "libjitwriter/cpu.h"
#include "tests/writer/host.h"

#define NAMES "\0.eh_frame\0first\0second\0alias\0data"
enum {
    EH_FRAME_NAME = 1,
    FIRST_NAME = 11,
    SECOND_NAME = 17,
    ALIAS_NAME = 24,
    DATA_NAME = 30
};
enum {
    TEXT = 1,
    FRAMES,
    SYMBOLS,
    STRINGS,
    SECTION_COUNT
};
enum {
    ALIAS = 1,
    SECOND,
    FIRST,
    DATA,
    SYMBOL_COUNT
};

struct object {
    ElfW(Ehdr) header;
    char text[64], frames[16], strings[40];
    ElfW(Sym) symbols[SYMBOL_COUNT];
    ElfW(Shdr) sections[SECTION_COUNT];
};

static const char code[64] = "the first function's own bytes, and here those of the second.";
static const char relocated_frames[16] = "\0\0\0\0relocated"; /* an empty table, then a mark */
static struct object object;
static jitwriter *writer;
static uint64_t id;

#define SECTION(part, ...)                                                                         \
    {                                                                                              \
        .sh_offset = offsetof(struct object, part), .sh_size = sizeof object.part, __VA_ARGS__     \
    }
#define SYMBOL(name, binding, type, offset)                                                        \
    {                                                                                              \
        .st_name = (name), .st_info = ELF64_ST_INFO(binding, type), .st_shndx = TEXT,              \
        .st_value = base + (offset), .st_size = 32                                                 \
    }

static void build(uint16_t type)
{
    uintptr_t base = type == ET_REL ? 0 : (uintptr_t)code;
    object = (struct object){
        .header = {.e_ident = {ELFMAG0, 'E', 'L', 'F', sizeof(void *) / 4,
                               __BYTE_ORDER == __BIG_ENDIAN ? ELFDATA2MSB : ELFDATA2LSB,
                               EV_CURRENT},
                   .e_type = type,
                   .e_machine = JITW_MACHINE,
                   .e_version = EV_CURRENT,
                   .e_shoff = offsetof(struct object, sections),
                   .e_shentsize = sizeof(ElfW(Shdr)),
                   .e_shnum = SECTION_COUNT,
                   .e_shstrndx = STRINGS},
        .strings = NAMES,
        .symbols = {[ALIAS] = SYMBOL(ALIAS_NAME, STB_LOCAL, STT_FUNC, 0),
                    [SECOND] = SYMBOL(SECOND_NAME, STB_LOCAL, STT_FUNC, 32),
                    [FIRST] = SYMBOL(FIRST_NAME, STB_GLOBAL, STT_FUNC, 0),
                    [DATA] = SYMBOL(DATA_NAME, STB_GLOBAL, STT_OBJECT, 32)},
        .sections = {[TEXT] = SECTION(text, .sh_type = SHT_PROGBITS, .sh_addr = (uintptr_t)code,
                                      .sh_flags = SHF_ALLOC | SHF_EXECINSTR),
                     [FRAMES] = SECTION(frames, .sh_type = SHT_PROGBITS, .sh_name = EH_FRAME_NAME,
                                        .sh_addr = (uintptr_t)relocated_frames),
                     [SYMBOLS] = SECTION(symbols, .sh_type = SHT_SYMTAB, .sh_link = STRINGS,
                                         .sh_entsize = sizeof(ElfW(Sym))),
                     [STRINGS] = SECTION(strings, .sh_type = SHT_STRTAB)},
    };
    memcpy(object.text, code, sizeof code);
}

static int add(const void *bytes, size_t size)
{
    struct jitwriter_object given = {.struct_size = sizeof given, .bytes = bytes, .size = size};
    return jitwriter_add_object(writer, &given, &id);
}

static int add_whole(void)
{
    int result = add(&object, sizeof object);
    build(ET_REL);
    return result;
}

static void sound(void)
{
    for (uint16_t type = ET_REL; type <= ET_DYN; type++) {
        build(type);
        CHECK(add_whole() == 0 && id != 0);
        CHECK_FAILS(jitwriter_move(writer, id, AT(0x10000)), EINVAL, "cannot move");
        CHECK_OK(jitwriter_remove(writer, id));
    }
}

static void many_sections(void)
{
    const uint32_t indexes[] = {[SECOND] = TEXT};
    object.header.e_shnum = 0;
    object.header.e_shstrndx = SHN_XINDEX;
    object.sections[0] = (ElfW(Shdr)){.sh_size = SECTION_COUNT, .sh_link = STRINGS};
    object.sections[FRAMES].sh_type = SHT_SYMTAB_SHNDX;
    memcpy(object.frames, indexes, sizeof indexes);
    object.symbols[SECOND].st_shndx = SHN_XINDEX;
    CHECK_OK(add_whole());
}

static void refused(void)
{
    char *hole = map_before_hole(65536) + 65536;
    for (size_t size = 0; size < sizeof object; size++)
        CHECK(add(memcpy(hole - size, &object, size), size) == -ENOEXEC && id == 0);
    CHECK_FAILS(add(hole - 8, sizeof object), EFAULT, "can be read");
    CHECK_FAILS(add(NULL, sizeof object), EFAULT, "can be read");
    CHECK_FAILS(add(&object, (256u << 20) + 1), E2BIG, "limit");
    object.header.e_machine ^= 1;
    CHECK_FAILS(add_whole(), ENOEXEC, "another CPU");
    const void *wrong[] = {NULL, hole, AT(UINTPTR_MAX - 8), hole - 65536};
    for (size_t i = 0; i < COUNT(wrong); i++) {
        object.sections[TEXT].sh_addr = (uintptr_t)wrong[i];
        CHECK_FAILS(add_whole(), ENOEXEC, "sh_addr");
    }
    /* One symbol for a whole code cache, all of which can be read. */
    const size_t cache = 128u << 20;
    object.sections[TEXT].sh_type = SHT_NOBITS;
    object.sections[TEXT].sh_addr = (uintptr_t)map_before_hole(cache);
    object.sections[TEXT].sh_size = object.symbols[ALIAS].st_size = cache;
    object.sections[SYMBOLS].sh_size = (ALIAS + 1) * sizeof(ElfW(Sym));
    CHECK_FAILS(add_whole(), ENOEXEC, "none of the object's functions");
    object.sections[SYMBOLS].sh_size = sizeof(ElfW(Sym));
    CHECK(add_whole() == 0 && id == 0);
}

static void partly_false(void)
{
    char *hole = map_before_hole(65536) + 65536;
    object.sections[TEXT].sh_addr = (uintptr_t)memcpy(hole - 40, code, 40);
    object.sections[FRAMES].sh_addr = (uintptr_t)hole;
    CHECK_OK(add_whole());
}

static void each_byte_changed(void)
{
    static const uint8_t values[] = {0, 1, 8, 0x7f, 0xff};
    for (size_t at = 0; at < sizeof object; at++) {
        for (size_t i = 0; i < COUNT(values); i++) {
            ((uint8_t *)&object)[at] = values[i];
            int result = add_whole();
            CHECK(result == 0 || result == -ENOEXEC);
        }
    }
}

static void forked(void)
{
    uint64_t whole;
    CHECK_OK(jitwriter_add_source(writer, "query", "text", 4));
    CHECK_OK(add_named(writer, "freed", 0x10000, 8, &whole));
    CHECK_OK(jitwriter_add_function(writer, FUNCTION("part", code, 8, .part_of = whole), NULL));
    CHECK_OK(jitwriter_remove(writer, whole));
    CHECK_OK(add_whole());
    pid_t child = fork();
    if (child == 0)
        _exit(jitwriter_remove(writer, id) != 0 || jitwriter_close(writer) != 0);
    int status;
    CHECK(waitpid(child, &status, 0) == child && status == 0);
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"sound", sound},
        {"many-sections", many_sections},
        {"refused", refused},
        {"partly-false", partly_false},
        {"each-byte-changed", each_byte_changed},
        {"forked", forked},
    };
    writer = open_writer(NULL);
    build(ET_REL);
    run_scenario(scenarios, COUNT(scenarios), argc == 2 ? argv[1] : NULL);
    return jitwriter_close(writer) != 0;
}
