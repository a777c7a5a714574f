#include "inject/target.h"

#include <elf.h>

#include "base/text.h"

#define MACHINE_LOONGARCH 258

struct architecture {
    const char *prefix; /* of what `uname -m` says */
    uint16_t machine;
    bool is_64_bit;
};

/* The first match counts. */
static const struct architecture architectures[] = {
    {"x86_64", EM_X86_64, true},
    {"i", EM_386, false},
    {"aarch64", EM_AARCH64, true},
    {"arm64", EM_AARCH64, true},
    {"arm", EM_ARM, false},
    {"ppc64", EM_PPC64, true},
    {"ppc", EM_PPC, false},
    {"s390x", EM_S390, true},
    {"s390", EM_S390, false},
    {"riscv64", EM_RISCV, true},
    {"riscv", EM_RISCV, false},
    {"mips64", EM_MIPS, true},
    {"mips", EM_MIPS, false},
    {"sparc64", EM_SPARCV9, true},
    {"sparc", EM_SPARC, false},
    {"loongarch64", MACHINE_LOONGARCH, true},
    {"loongarch", MACHINE_LOONGARCH, false},
    {"", EM_NONE, true},
};

void target_choose(struct image *image, const struct recording *recording)
{
    const struct architecture *recorded = architectures;
    while (!text_starts_with(recording_architecture(recording), recorded->prefix))
        recorded++;
    uint32_t stated = image->dump->header.elf_machine;
    image->machine =
        stated != EM_NONE && stated <= UINT16_MAX ? (uint16_t)stated : recorded->machine;
    image->is_64_bit = image_machine_is_64_bit(image->machine, recorded->is_64_bit);
}

bool dump_is_64_bit(const struct dump *dump)
{
    return image_machine_is_64_bit((uint16_t)dump->header.elf_machine, true);
}
