#include "inject/build_id_table.h"

#include "analysis/build_id.h"
#include "native/elf_writer.h"
#include "perfdata/build_ids.h"

void build_id_table_add_images(struct buffer *table, const struct plan *plan,
                               const struct image_store *store)
{
    struct buffer path = {0};
    ARRAY_FOR_EACH(planned, &plan->images)
        build_id_entry_append(table,
                              &(struct build_id_entry){planned->image.build_id, IMAGE_BUILD_ID_SIZE,
                                                       image_store_path(store, planned, &path)});
    free(path.items);
}

/* Another inode means another file, whose id would vouch for the wrong symbols. */
static void add_from_disk(struct buffer *table, const struct mapped_file *file)
{
    struct input input;
    struct error ignored;
    if (!input_open(&input, file->path, INPUT_ANY_OWNER | INPUT_OWN_LINK, &ignored))
        return;
    bool is_same = !file->identity.inode || file->identity.inode == input.status.st_ino;
    elf_writer_initialize();
    Elf *elf = is_same ? elf_begin(input.fd, ELF_C_READ, NULL) : NULL;
    struct build_id id = build_id_from_elf(elf);
    size_t size = (size_t)min_u64(id.size, PERFDATA_BUILD_ID_SIZE);
    if (size)
        build_id_entry_append(table, &(struct build_id_entry){id.bytes, size, file->path});
    elf_end(elf);
    input_close(&input);
}

void build_id_table_add_files(struct buffer *table, const struct scan *scan,
                              const bool *file_is_sampled)
{
    struct string_set listed = {0};
    struct cursor entries = recording_feature(&scan->recording, PERFDATA_FEATURE_BUILD_ID);
    const char *path;
    for (struct build_id id; build_id_next_recorded(&entries, &path, &id);)
        string_set_add(&listed, path);
    ARRAY_FOR_EACH(mapping, &scan->processes.mappings) {
        const struct mapped_file *file = mapping_file(&scan->processes, mapping);
        if (memory_is_generated(file->kind) || file->path[0] != '/' ||
            !(mapping->protection & PERFDATA_PROT_EXEC) ||
            (file_is_sampled && !file_is_sampled[mapping->file]) ||
            string_set_find(&listed, file->path) != NO_INDEX)
            continue;
        string_set_add(&listed, file->path);
        if (file->identity.build_id_size)
            build_id_entry_append(table, &(struct build_id_entry){file->identity.build_id,
                                                                  file->identity.build_id_size,
                                                                  file->path});
        else
            add_from_disk(table, file);
    }
    string_set_free(&listed);
}
