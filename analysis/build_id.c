#include "analysis/build_id.h"

#include <elfutils/libdwelf.h>
#include <stdio.h>

#include "base/number.h"
#include "perfdata/build_ids.h"

struct build_id build_id_from(const void *bytes, size_t size)
{
    struct build_id id = {.size = (size_t)min_u64(size, BUILD_ID_MAX_SIZE)};
    if (id.size)
        memcpy(id.bytes, bytes, id.size);
    return id;
}

struct build_id build_id_from_notes(struct cursor notes)
{
    while (notes.left) {
        uint32_t name_size = cursor_u32(&notes);
        uint32_t size = cursor_u32(&notes);
        uint32_t type = cursor_u32(&notes);
        const uint8_t *name = cursor_take(&notes, align_up(name_size, 4));
        const uint8_t *bytes = cursor_take(&notes, align_up(size, 4));
        if (name && bytes && type == NT_GNU_BUILD_ID && name_size == sizeof ELF_NOTE_GNU &&
            memcmp(name, ELF_NOTE_GNU, name_size) == 0)
            return build_id_from(bytes, size);
    }
    return (struct build_id){0};
}

struct build_id build_id_from_elf(Elf *elf)
{
    const void *bytes;
    ssize_t size = elf_kind(elf) == ELF_K_ELF ? dwelf_elf_gnu_build_id(elf, &bytes) : 0;
    return size > 0 ? build_id_from(bytes, (size_t)size) : (struct build_id){0};
}

bool build_id_next_recorded(struct cursor *table, const char **path, struct build_id *id)
{
    struct build_id_entry entry;
    for (struct record record; record_frame(table, &record);)
        if (build_id_entry_parse(&record, &entry)) {
            *path = entry.path;
            *id = build_id_from(entry.id, entry.size);
            return true;
        }
    return false;
}

bool build_id_equal(const struct build_id *a, const struct build_id *b)
{
    return a->size && b->size && memcmp(a->bytes, b->bytes, PERFDATA_BUILD_ID_SIZE) == 0;
}

struct build_id_text build_id_text(const struct build_id *id)
{
    struct build_id_text text = {{0}};
    for (size_t i = 0; i < id->size; i++)
        snprintf(text.digits + 2 * i, 3, "%02x", id->bytes[i]);
    return text;
}

char *build_id_path(const struct build_id *id, const char *directory, const char *suffix)
{
    struct build_id_text text = build_id_text(id);
    return string_format("%s/.build-id/%.2s/%s%s", directory, text.digits, text.digits + 2, suffix);
}
