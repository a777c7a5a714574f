/* The input is an ELF file or a script. Every parser that runs in or beside a command gets it. */
#include <sys/stat.h>

#include "agents/collector/program.h"
#include "agents/gdb/elf_view.h"
#include "base/memory.h"
#include "libjitwriter/object.h"
#include "native/elf_file.h"
#include "tests/fuzz/harness.h"

static void read_as_the_writer(const uint8_t *bytes, size_t size)
{
    struct jitw_contents contents;
    if (jitw_read_object((struct jitw_span){bytes, size}, &contents) == 0) {
        const struct jitw_symbol *first = (const void *)contents.symbols.bytes;
        REQUIRE(contents.eh_frame_size <= size);
        for (size_t i = 0; i < contents.symbols.size / sizeof *first; i++) {
            const struct jitw_symbol *symbol = &first[i];
            REQUIRE(symbol->name < size && memchr(bytes + symbol->name, 0, size - symbol->name));
            REQUIRE(symbol->address && symbol->address + symbol->size > symbol->address);
            REQUIRE(!symbol->bytes || (uint64_t)symbol->bytes + symbol->size <= size);
            REQUIRE(!i || symbol[-1].address <= symbol->address);
        }
    }
    jitw_buffer_free(&contents.symbols);
}

static void read_as_the_bridge(const uint8_t *bytes, size_t size)
{
    void *aligned = memory_copy(bytes, size);
    struct range code = elf_first_code(aligned, size);
    REQUIRE(code.start <= code.end);
    struct arrival arrival = elf_code_arrival(aligned, size);
    REQUIRE(arrival.present + arrival.missing <= size);
    free(aligned);

    uintptr_t values[2];
    REQUIRE(elf_find_variables("./elf", "__jit_debug_descriptor", 1, values, 2) <= 2);
}

static void read_as_the_recorder(void)
{
    struct elf_file file;
    Dwarf_CFI *frames = elf_file_open_frames(&file, "elf");
    REQUIRE(!frames || file.elf);
    dwarf_cfi_end(frames);
    elf_file_close(&file);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (!size)
        return 0;
    harness_begin();
    harness_write_file("elf", bytes, size);
    read_as_the_writer(bytes, size);
    read_as_the_bridge(bytes, size);
    read_as_the_recorder();
    REQUIRE(chmod("elf", 0700) == 0);
    program_takes_helpers("./elf");
    return 0;
}
