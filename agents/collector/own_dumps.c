#include "agents/collector/own_dumps.h"

#include <stdatomic.h>

#define MOST_OPENERS 16u

static atomic_uintptr_t openers[MOST_OPENERS];
static atomic_uint opener_count;

void own_dumps_note(const void *opener)
{
    for (size_t i = 0; i < MOST_OPENERS; i++)
        if (openers[i] == (uintptr_t)opener)
            return;
    openers[opener_count++ % MOST_OPENERS] = (uintptr_t)opener;
}

unsigned own_dumps_count(void)
{
    return opener_count;
}

bool module_holds(const struct dl_phdr_info *module, uintptr_t address)
{
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - (module->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
            return true;
    }
    return false;
}

bool module_has_own_dump(const struct dl_phdr_info *module)
{
    for (size_t i = 0; i < MOST_OPENERS && openers[i]; i++)
        if (module_holds(module, openers[i]))
            return true;
    return false;
}

static int is_holder_with_dump(struct dl_phdr_info *module, size_t size, void *code)
{
    (void)size;
    return module_holds(module, (uintptr_t)code) && module_has_own_dump(module);
}

bool jitdump_has_own_dump(const void *code)
{
    return opener_count && dl_iterate_phdr(is_holder_with_dump, (void *)code);
}
