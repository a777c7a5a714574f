/* The kernel's names, from a kallsyms file that is shown to be of the recorded build. */
#ifndef NATIVE_KERNEL_SYMBOLS_H
#define NATIVE_KERNEL_SYMBOLS_H

#include "analysis/kernel_layout.h"
#include "native/symbols.h"

struct kernel_symbols {
    struct buffer text;
    struct symbols core;
    uint64_t shift; /* from a recorded address to that in the file: each boot moves the kernel */
    struct string_set module_names;
    ARRAY(struct symbols) modules;
};

/* `path` is the user's file, or NULL. Without a usable file it warns, and holds no names. */
void kernel_symbols_load(struct kernel_symbols *symbols, const struct recording *recording,
                         const struct kernel_layout *layout, const char *path,
                         struct warnings *warnings);
void kernel_symbols_free(struct kernel_symbols *symbols);

/* `part` is what the layout has at the address. NULL if there is no name. */
const char *kernel_symbols_find(const struct kernel_symbols *symbols,
                                const struct kernel_part *part, uint64_t address);

/* Empty if the kernel does not tell. */
struct build_id kernel_running_build_id(void);

#endif
