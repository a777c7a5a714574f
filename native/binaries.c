#include "native/binaries.h"

#include "analysis/sample_walk.h"
#include "base/hash.h"

#define FIRST_SAMPLES 1000u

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

static uint64_t *index_of(struct binaries *binaries, const struct mapped_file *file)
{
    const struct file_identity *identity = &file->identity;
    return number_map_at(
        &binaries->index, (uintptr_t)file->path,
        hash_bytes(identity->inode, identity->build_id, sizeof identity->build_id));
}

struct binary *binaries_find(struct binaries *binaries, const struct mapping *mapping)
{
    const struct processes *processes = &binaries->search.scan->processes;
    const struct mapped_file *file = file_of(processes, mapping);
    uint64_t *index = index_of(binaries, file);
    if (!*index) {
        *ARRAY_PUSH(&binaries->list) =
            binary_open(&binaries->search, file, processes->list.items[mapping->process].pid);
        *index = binaries->list.count;
    }
    return binaries->list.items[*index - 1];
}

/* NULL if there is none. Whatever is wrong with the recording, a later walk will say. */
static const struct mapping *busiest_at_first(const struct scan *scan)
{
    struct number_map counts = {0};
    const struct mapping *busiest = NULL;
    uint64_t most = 0;
    struct error ignored;
    struct sample_walk walk = sample_walk_slice(scan, 0, NULL, &ignored);
    for (unsigned left = FIRST_SAMPLES; left && sample_walk_next(&walk); left--) {
        const struct mapping *mapping = walk.space < SPACE_KERNEL
                                            ? processes_mapping_at(&scan->processes, walk.space,
                                                                   walk.fields.ip, walk.time, NULL)
                                            : NULL;
        if (mapping && mapping->kind == MEMORY_FILE &&
            ++*number_map_at(&counts, mapping->file, 0) > most) {
            busiest = mapping;
            most++;
        }
    }
    sample_walk_end(&walk);
    number_map_free(&counts);
    return busiest;
}

void binaries_read_ahead(struct binaries *binaries)
{
    struct file_search *search = &binaries->search;
    bool has_work = !search->options->skips_native_names && search->scan->sample_count;
    const struct mapping *mapping = has_work ? busiest_at_first(search->scan) : NULL;
    if (!mapping)
        return;
    struct warnings *warnings = search->warnings, ignored = {0};
    search->warnings = &ignored;
    struct binary *binary = binaries_find(binaries, mapping);
    search->warnings = warnings;
    warnings_free(&ignored);
    if (binary->file.elf) {
        binary_read_symbols(binary);
        return;
    }
    /* If its samples are chosen, it is sought again, and warned of. */
    *index_of(binaries, binary->mapped) = 0;
    binary_close(binaries->list.items[--binaries->list.count]);
}
