#include "native/binaries.h"

#include "base/hash.h"

void binaries_init(struct binaries *binaries, const struct scan *scan,
                   const struct naming_options *options, struct warnings *warnings)
{
    *binaries = (struct binaries){0};
    file_search_init(&binaries->search, scan, options, warnings);
}

void binaries_free(struct binaries *binaries)
{
    ARRAY_FOR_EACH(binary, &binaries->list)
        binary_close(*binary);
    free(binaries->list.items);
    number_map_free(&binaries->index);
    file_search_free(&binaries->search);
}

/* A 32-bit process on a 64-bit kernel has another vDSO, under the same name. */
static const struct mapped_file *file_of(const struct processes *processes,
                                         const struct mapping *mapping)
{
    static const struct mapped_file small_vdso = {.path = "[vdso32]", .kind = MEMORY_FILE};
    const struct mapped_file *file = mapping_file(processes, mapping);
    bool is_small = sizeof(void *) > sizeof(uint32_t) && mapping->span.start <= UINT32_MAX;
    return is_small && strcmp(file->path, "[vdso]") == 0 ? &small_vdso : file;
}

struct binary *binaries_find(struct binaries *binaries, const struct mapping *mapping)
{
    const struct processes *processes = &binaries->search.scan->processes;
    const struct mapped_file *file = file_of(processes, mapping);
    const struct file_identity *identity = &file->identity;
    uint64_t *index =
        number_map_at(&binaries->index, (uintptr_t)file->path,
                      hash_bytes(identity->inode, identity->build_id, sizeof identity->build_id));
    if (!*index) {
        *ARRAY_PUSH(&binaries->list) =
            binary_open(&binaries->search, file, processes->list.items[mapping->process].pid);
        *index = binaries->list.count;
    }
    return binaries->list.items[*index - 1];
}
