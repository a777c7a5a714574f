#include "inject/image/source_files.h"

#include <unistd.h>

#include "base/files/file.h"
#include "base/hash.h"
#include "jitdump/source_texts.h"
#include "native/dwarf_paths.h"

static bool write_text(const struct output_directory *directory, const char *path,
                       struct cursor text, struct error *error)
{
    int fd = output_directory_add(directory, path_base(path), error);
    if (fd < 0)
        return false;
    bool ok = file_write(fd, text.next, text.left) || FAIL_SYSTEM(error, path, "write");
    if (close(fd) && ok)
        ok = FAIL_SYSTEM(error, path, "write");
    return ok;
}

/* A text that was logged again, or that a child inherited, gets the same file. */
static bool add_file(struct source_files *files, const char *logged, struct cursor text,
                     uint64_t *number, struct error *error)
{
    char *name = source_text_file_name(logged, hash_bytes(0, text.next, text.left));
    char *path = string_format("%s/%s", files->directory->path, name);
    size_t count = files->paths.strings.count;
    *number = string_set_add(&files->paths, path) + UINT64_C(1);
    bool ok = *number <= count || write_text(files->directory, path, text, error);
    free(path);
    free(name);
    return ok;
}

static bool provide_one(struct source_files *files, const struct dump *dump,
                        const struct dump_load *load, const char **file, struct error *error)
{
    const struct dump_source_text *source = dump_find_source_text(dump, load, *file);
    struct cursor text;
    if (source)
        text = dump_read_source_text(dump, source);
    else if (!source_maps_text(files->maps, *file, &text))
        return true;
    pthread_mutex_lock(&files->lock);
    uint64_t *number = number_map_at(&files->by_text, (uintptr_t)text.next, 0);
    bool ok = *number || add_file(files, *file, text, number, error);
    *file = files->paths.strings.items[*number - 1];
    pthread_mutex_unlock(&files->lock);
    return ok;
}

bool source_files_provide(struct source_files *files, const struct dump *dump,
                          const struct dump_load *load, struct line_table *lines,
                          struct inline_tree *inlines, struct error *error)
{
    bool is_mapped = source_maps_apply(files->maps, dump, lines, inlines);
    if (!is_mapped && !dump->source_texts.count)
        return true;
    struct number_map done = {0}; /* by a name's address, since many rows may share a long one */
    bool ok = true;
    size_t rows = lines->rows.count;
    for (size_t i = 0; ok && i < rows + inlines->sites.count; i++) {
        const char **file =
            i < rows ? &lines->rows.items[i].file : &inlines->sites.items[i - rows].call_file;
        uint64_t *known = number_map_at(&done, (uintptr_t)*file, 0);
        if (*known)
            *file = (const char *)(uintptr_t)*known;
        else if (**file)
            ok = provide_one(files, dump, load, file, error);
        *known = (uintptr_t)*file;
    }
    number_map_free(&done);
    return ok;
}

void source_files_free(struct source_files *files)
{
    number_map_free(&files->by_text);
    string_set_free(&files->paths);
}
