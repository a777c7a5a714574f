#include "analysis/target.h"

#include <elf.h>

#include "base/text.h"

struct architecture {
    const char *prefix; /* of what `uname -m` says */
    struct target target;
};

/* The first match counts. */
static const struct architecture architectures[] = {
    {"x86_64", {EM_X86_64, true}},
    {"ia64", {EM_IA_64, true}},
    {"i", {EM_386, false}},
    {"aarch64", {EM_AARCH64, true}},
    {"arm64", {EM_AARCH64, true}},
    {"arm", {EM_ARM, false}},
    {"ppc64", {EM_PPC64, true}},
    {"ppc", {EM_PPC, false}},
    {"s390x", {EM_S390, true}},
    {"s390", {EM_S390, false}},
    {"riscv64", {EM_RISCV, true}},
    {"riscv", {EM_RISCV, false}},
    {"mips64", {EM_MIPS, true}},
    {"mips", {EM_MIPS, false}},
    {"sparc64", {EM_SPARCV9, true}},
    {"sparc", {EM_SPARC, false}},
    {"loongarch64", {MACHINE_LOONGARCH, true}},
    {"loongarch", {MACHINE_LOONGARCH, false}},
};

/* Some machines have one number for both classes. */
static bool machine_is_64_bit(uint16_t machine, bool fallback)
{
    switch (machine) {
    case EM_X86_64:
    case EM_AARCH64:
    case EM_PPC64:
    case EM_SPARCV9:
    case EM_IA_64:
    case EM_ALPHA:
        return true;
    case EM_386:
    case EM_ARM:
    case EM_PPC:
    case EM_SPARC:
    case EM_SPARC32PLUS:
    case EM_68K:
    case EM_SH:
        return false;
    default:
        return fallback;
    }
}

struct target target_of_architecture(const char *architecture)
{
    for (size_t i = 0; *architecture && i < LENGTH_OF(architectures); i++)
        if (text_starts_with(architecture, architectures[i].prefix))
            return architectures[i].target;
    return (struct target){EM_NONE, true};
}

struct target target_of_dump(const struct dump *dump, const char *architecture)
{
    struct target target = target_of_architecture(architecture);
    uint32_t stated = dump->header.elf_machine;
    if (stated != EM_NONE && stated <= UINT16_MAX)
        target.machine = (uint16_t)stated;
    target.is_64_bit = machine_is_64_bit(target.machine, target.is_64_bit);
    return target;
}

bool dump_is_64_bit(const struct dump *dump)
{
    return target_of_dump(dump, "").is_64_bit;
}
