#include "analysis/mapped_files.h"

#include "base/files/file.h"
#include "base/hash.h"
#include "base/text.h"

static enum memory_kind classify(const struct mmap_event *event)
{
    static const struct {
        const char *prefix;
        enum memory_kind kind;
    } known[] = {
        {"//anon", MEMORY_ANONYMOUS},         {"[anon:", MEMORY_ANONYMOUS},
        {"[heap]", MEMORY_ANONYMOUS},         {"[stack", MEMORY_ANONYMOUS},
        {"/anon_hugepage", MEMORY_ANONYMOUS}, {"/dev/zero", MEMORY_NAMELESS},
        {"/memfd:", MEMORY_NAMELESS},         {"/SYSV", MEMORY_NAMELESS},
        {"[anon_shmem:", MEMORY_NAMELESS},    {UNNAMED_CODE_PATH, MEMORY_ANONYMOUS},
    };
    const char *path = event->path;
    for (size_t i = 0; i < LENGTH_OF(known); i++)
        if (text_starts_with(path, known[i].prefix))
            return known[i].kind;
    if (event->flags & PERFDATA_MAP_HUGETLB)
        return MEMORY_NAMELESS;
    const char *name = path_base(path);
    if ((text_starts_with(name, "jitted-") || text_starts_with(name, "jitgroup-")) &&
        text_ends_with(name, ".so"))
        return MEMORY_IMAGE;
    return *path ? MEMORY_FILE : MEMORY_ANONYMOUS;
}

static bool same_identity(const struct file_identity *a, const struct file_identity *b)
{
    return a->major == b->major && a->minor == b->minor && a->inode == b->inode &&
           a->generation == b->generation && a->build_id_size == b->build_id_size &&
           memcmp(a->build_id, b->build_id, sizeof a->build_id) == 0;
}

uint32_t mapped_files_add(struct mapped_files *files, const struct mmap_event *event)
{
    const struct file_identity *identity = &event->identity;
    uint32_t number = string_set_add(&files->paths, event->path);
    const char *path = files->paths.strings.items[number];
    uint64_t hash = hash_word(hash_word(table_seed, number), identity->inode);
    hash = hash_word(hash, identity->generation);
    hash = hash_word(hash, (uint64_t)identity->major << 32 | identity->minor);
    hash = hash_bytes(hash, identity->build_id, sizeof identity->build_id);
    struct table_probe probe = table_probe(&files->table, hash);
    for (uint32_t index; table_next(&files->table, &probe, &index);)
        if (files->list.items[index].path == path &&
            same_identity(&files->list.items[index].identity, identity))
            return index;
    table_add(&files->table, hash, (uint32_t)files->list.count);
    *ARRAY_PUSH(&files->list) = (struct mapped_file){path, *identity, classify(event)};
    return (uint32_t)files->list.count - 1;
}

void mapped_files_free(struct mapped_files *files)
{
    free(files->list.items);
    free(files->table.slots);
    string_set_free(&files->paths);
}

bool same_memory(const struct mapped_file *earlier, const struct mapped_file *later)
{
    /* An image only stands in for the memory under it. */
    if (earlier->kind == MEMORY_IMAGE || later->kind == MEMORY_IMAGE)
        return true;
    if (earlier->kind == MEMORY_ANONYMOUS || later->kind == MEMORY_ANONYMOUS)
        return earlier->kind == later->kind;
    /* A file keeps its inode when it is renamed or deleted, and every memfd has a new one. */
    if (earlier->identity.inode && later->identity.inode)
        return earlier->identity.inode == later->identity.inode;
    return earlier->path == later->path;
}
