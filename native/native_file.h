/* A program, library or vDSO as it is now, and its copy in perf's build-id cache. */
#ifndef NATIVE_NATIVE_FILE_H
#define NATIVE_NATIVE_FILE_H

#include "analysis/build_id.h"
#include "base/files/input.h"

#define VDSO_PATH "[vdso]"

/* The vDSO of this process, or NULL. */
const void *vdso_bytes(size_t *size);

struct native_file {
    const char *path;
    struct input input;
    Elf *elf;
    struct build_id id; /* one of our own if it has none */
};

/* False unless it is an ELF file, and then there is nothing to close. `path` may be VDSO_PATH. */
bool native_file_open(struct native_file *file, const char *path);
void native_file_close(struct native_file *file);

/* Copies it to the cache, with the debug file beside it, unless they are there already. */
bool native_file_keep(const struct native_file *file, struct error *error);

#endif
