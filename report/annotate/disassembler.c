#include "report/annotate/disassembler.h"

#include <capstone/capstone.h>
#include <dlfcn.h>
#include <elf.h>
#include <string.h>

#define SPELL(number) #number
#define LIBRARY_OF(version) "libcapstone.so." SPELL(version)
#define LIBRARY LIBRARY_OF(CS_API_MAJOR)

static const struct machine {
    uint16_t number;
    cs_arch architecture;
    int mode;
    bool has_two_orders;
    size_t fixed_size;
} machines[] = {
    {EM_X86_64, CS_ARCH_X86, CS_MODE_64, false, 0},
    {EM_386, CS_ARCH_X86, CS_MODE_32, false, 0},
    {EM_AARCH64, CS_ARCH_ARM64, CS_MODE_ARM, false, 4},
    {EM_PPC64, CS_ARCH_PPC, CS_MODE_64, true, 4},
    {EM_S390, CS_ARCH_SYSZ, CS_MODE_BIG_ENDIAN, false, 0},
};

struct disassembler {
    void *library;
    __typeof__(cs_open) *open;
    __typeof__(cs_option) *option;
    __typeof__(cs_disasm) *read;
    __typeof__(cs_free) *release;
    __typeof__(cs_close) *close;
    bool uses_intel_syntax;
    const struct machine *machine; /* NULL while there is no handle */
    csh handle;
};

/* ISO C has no cast from what dlsym() gives to a function. */
static bool find(void *library, const char *name, void *function)
{
    void *address = dlsym(library, name);
    memcpy(function, &address, sizeof address);
    return address;
}

struct disassembler *disassembler_create(bool uses_intel_syntax, struct error *error)
{
    void *library = dlopen(LIBRARY, RTLD_NOW);
    struct disassembler made = {.library = library, .uses_intel_syntax = uses_intel_syntax};
    if (library && find(library, "cs_open", &made.open) &&
        find(library, "cs_option", &made.option) && find(library, "cs_disasm", &made.read) &&
        find(library, "cs_free", &made.release) && find(library, "cs_close", &made.close))
        return memory_copy(&made, sizeof made);
    error_describe(error, NULL, NO_OFFSET, "%s; install Capstone %d, which --assembly needs",
                   dlerror(), CS_API_MAJOR);
    if (library)
        dlclose(library);
    return NULL;
}

void disassembler_destroy(struct disassembler *disassembler)
{
    if (!disassembler)
        return;
    if (disassembler->machine)
        disassembler->close(&disassembler->handle);
    dlclose(disassembler->library);
    free(disassembler);
}

bool disassembler_choose(struct disassembler *disassembler, uint16_t machine, bool is_big_endian)
{
    if (disassembler->machine)
        disassembler->close(&disassembler->handle);
    disassembler->machine = NULL;
    for (const struct machine *row = machines; row < machines + LENGTH_OF(machines); row++) {
        int mode = row->mode | (row->has_two_orders && is_big_endian ? CS_MODE_BIG_ENDIAN : 0);
        if (row->number != machine ||
            disassembler->open(row->architecture, (cs_mode)mode, &disassembler->handle))
            continue;
        if (row->architecture == CS_ARCH_X86 && !disassembler->uses_intel_syntax)
            disassembler->option(disassembler->handle, CS_OPT_SYNTAX, CS_OPT_SYNTAX_ATT);
        disassembler->machine = row;
    }
    return disassembler->machine;
}

size_t disassembler_fixed_size(const struct disassembler *disassembler)
{
    return disassembler->machine->fixed_size;
}

char *disassembler_read(struct disassembler *disassembler, const uint8_t *bytes, size_t *size,
                        uint64_t address)
{
    cs_insn *read;
    if (!disassembler->read(disassembler->handle, bytes, *size, address, 1, &read))
        return NULL;
    char *text = *read->op_str ? string_format("%-7s %s", read->mnemonic, read->op_str)
                               : string_copy(read->mnemonic);
    *size = read->size;
    disassembler->release(read, 1);
    return text;
}
