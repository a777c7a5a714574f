#include "libjitsampler/preload/sanitizers.h"

#include <dlfcn.h>
#include <elf.h>
#include <link.h>
#include <stddef.h>
#include <stdint.h>

static bool is_bypassing;

/* Both sanitizers exist only for 64-bit CPUs, and with the GNU C library. */
#if defined(__LP64__) && defined(__GLIBC__) && !defined(__mips__)
#include <gnu/lib-names.h>

extern const char own_image[] __asm__("__ehdr_start") __attribute__((visibility("hidden")));
extern const char thread_sanitizer __asm__("__tsan_init") __attribute__((weak));
extern const char memory_sanitizer __asm__("__msan_init") __attribute__((weak));

static uintptr_t dynamic_entry(Elf64_Sxword tag)
{
    const Elf64_Dyn *entry = _DYNAMIC;
    while (entry->d_tag != tag && entry->d_tag != DT_NULL)
        entry++;
    return entry->d_un.d_val;
}

/* The loader has added our address to these on some CPUs, and not on others. */
static const void *dynamic_table(Elf64_Sxword tag)
{
    uintptr_t value = dynamic_entry(tag);
    return own_image + (value < (uintptr_t)own_image ? value : value - (uintptr_t)own_image);
}

static void bind_imports_to_libc(void)
{
    void *libc = &thread_sanitizer || &memory_sanitizer ? dlopen(LIBC_SO, RTLD_NOW) : NULL;
    if (!libc)
        return;
    const Elf64_Rela *imports = dynamic_table(DT_JMPREL);
    const Elf64_Sym *symbols = dynamic_table(DT_SYMTAB);
    const char *names = dynamic_table(DT_STRTAB);
    for (size_t i = 0; i < dynamic_entry(DT_PLTRELSZ) / sizeof *imports; i++) {
        void *function = dlsym(libc, names + symbols[ELF64_R_SYM(imports[i].r_info)].st_name);
        if (function)
            *(void **)((uintptr_t)own_image + imports[i].r_offset) = function;
    }
    dlerror();
    is_bypassing = true;
}
#else
static void bind_imports_to_libc(void)
{
}
#endif

/* The first call comes before there is a second thread. */
bool sanitizers_bypass(void)
{
    static bool has_looked;
    if (!has_looked) {
        has_looked = true;
        bind_imports_to_libc();
    }
    return is_bypassing;
}

/* Before the library's other constructors, which call the C library. */
__attribute__((constructor(101))) static void bypass_early(void)
{
    sanitizers_bypass();
}
