/*
 * Some programs have a loader, but set their signal handlers and thread pointer by bare system
 * calls: Go without cgo, and any that needs no library. The sampler's signal would kill them.
 * The sampler asks this of its own process, and `jitdump record` and its collector of a file.
 */
#ifndef BASE_OWN_RUNTIME_H
#define BASE_OWN_RUNTIME_H

#include <link.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define MOST_DYNAMIC_ENTRIES 48u
#define MOST_IMPORTED_NAMES 4096u /* bytes */

struct program_image {
    const ElfW(Phdr) * segments;
    size_t segment_count;
    uintptr_t base; /* what the loader added to its addresses */
    int fd;
    bool (*copy)(const struct program_image *image, const ElfW(Phdr) * segment, uintptr_t offset,
                 void *out, size_t size);
};

/* Returns how much of `size` there was at the address. */
static inline size_t image_read(const struct program_image *image, uintptr_t address, void *out,
                                size_t size)
{
    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        uintptr_t offset = address - segment->p_vaddr;
        if (segment->p_type != PT_LOAD || !(segment->p_flags & PF_R) || offset >= segment->p_filesz)
            continue;
        size = size < segment->p_filesz - offset ? size : segment->p_filesz - offset;
        return image->copy(image, segment, offset, out, size) ? size : 0;
    }
    return 0;
}

/* Go's own linker begins the data with this. */
static inline bool has_go_build_info(const struct program_image *image)
{
    static const char magic[] = "\xff Go buildinf:";
    for (size_t i = 0; i < image->segment_count; i++) {
        const ElfW(Phdr) *segment = &image->segments[i];
        char start[sizeof magic - 1];
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W &&
            image_read(image, segment->p_vaddr, start, sizeof start) == sizeof start &&
            memcmp(start, magic, sizeof start) == 0)
            return true;
    }
    return false;
}

struct imports {
    uintptr_t names; /* an address */
    size_t names_size;
    uintptr_t first_library; /* that of its name, or 0 */
    bool needs_nothing;
};

static inline struct imports image_imports(const struct program_image *image)
{
    ElfW(Dyn) entries[MOST_DYNAMIC_ENTRIES];
    size_t count = 0;
    for (size_t i = 0; i < image->segment_count; i++)
        if (image->segments[i].p_type == PT_DYNAMIC)
            count = image_read(image, image->segments[i].p_vaddr, entries, sizeof entries) /
                    sizeof *entries;
    struct imports imports = {0};
    size_t i = 0;
    for (; i < count && entries[i].d_tag != DT_NULL; i++) {
        if (entries[i].d_tag == DT_NEEDED && !imports.first_library)
            imports.first_library = entries[i].d_un.d_val;
        if (entries[i].d_tag == DT_STRTAB)
            imports.names = entries[i].d_un.d_ptr;
        if (entries[i].d_tag == DT_STRSZ)
            imports.names_size = entries[i].d_un.d_val;
    }
    imports.needs_nothing = i < count && !imports.first_library;
    /* The loader has added the base to this on some CPUs, and not on others. */
    imports.names -= imports.names >= image->base ? image->base : 0;
    imports.first_library += imports.first_library ? imports.names : 0;
    return imports;
}

/* `names` is room for MOST_IMPORTED_NAMES bytes, since exec() may be called on a small stack. */
static inline bool has_own_runtime(const struct program_image *image, struct imports imports,
                                   char *names)
{
    if (imports.needs_nothing)
        return true;
    size_t size = imports.names_size;
    /* Go has few names, unless it has cgo, with which most CPUs' ports call sigaction(). */
    return size <= MOST_IMPORTED_NAMES && image_read(image, imports.names, names, size) == size &&
           !memmem(names, size, "sigaction", sizeof "sigaction") &&
           (memmem(names, size, "_cgo_topofstack", sizeof "_cgo_topofstack") ||
            has_go_build_info(image));
}

#endif
