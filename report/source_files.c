#include "report/source_files.h"

#include <dirent.h>

#include "base/files/file.h"
#include "base/files/whole_file.h"
#include "base/text.h"
#include "jitdump/source_texts.h"
#include "native/dwarf_paths.h"
#include "report/source/text_lines.h"

/* A text that was recorded: in a dump, or in a file beside the images. */
struct recorded_text {
    struct cursor bytes;
    const char *path;
    bool has_rival; /* another text has its name, and a place does not say which it is in */
};

struct source_shelf {
    struct string_set names;
    ARRAY(struct recorded_text) texts; /* by the number of the name */
    struct string_set strings;
    struct source_maps *maps;
    uint64_t recording_end;
};

static bool is_same_text(const struct recorded_text *a, const struct recorded_text *b)
{
    if (a->path && b->path) /* such a file's name has the text's hash */
        return strcmp(path_base(a->path), path_base(b->path)) == 0;
    return a->bytes.left == b->bytes.left &&
           (!a->bytes.left || memcmp(a->bytes.next, b->bytes.next, a->bytes.left) == 0);
}

static void add_text(struct source_shelf *shelf, const char *name, struct recorded_text text)
{
    char *plain = text_copy_plain(name);
    uint32_t number = string_set_add(&shelf->names, plain);
    free(plain);
    if (number == shelf->texts.count)
        *ARRAY_PUSH(&shelf->texts) = text;
    else if (!is_same_text(&shelf->texts.items[number], &text))
        shelf->texts.items[number].has_rival = true;
}

static void add_texts_of_dump(struct source_shelf *shelf, const struct dump *dump)
{
    ARRAY_FOR_EACH(text, &dump->source_texts)
        add_text(shelf, source_path_from_dump(text->name, &shelf->strings),
                 (struct recorded_text){.bytes = dump_read_source_text(dump, text)});
}

static void add_texts_in_folder(struct source_shelf *shelf, const char *folder)
{
    DIR *directory = opendir(folder);
    for (struct dirent *entry; directory && (entry = readdir(directory));) {
        char *name = source_name_of_text_file(entry->d_name);
        if (!name)
            continue;
        char *path = string_format("%s/%s", folder, entry->d_name);
        add_text(shelf, name,
                 (struct recorded_text){.path = string_set_keep(&shelf->strings, path)});
        free(path);
        free(name);
    }
    if (directory)
        closedir(directory);
}

static uint64_t recording_end_time(const struct scan *scan)
{
    uint64_t end = recorded_wall_time(&scan->recording, scan->last_time);
    return end ? end : file_modified(&scan->recording.files.items[0]);
}

struct source_shelf *source_shelf_create(const struct report *report)
{
    const struct analysis *analysis = &report->analysis;
    struct source_shelf *shelf = memory_zeroed(1, sizeof *shelf);
    shelf->maps = analysis->sources.maps;
    shelf->recording_end = recording_end_time(&analysis->scan);
    ARRAY_FOR_EACH(source, &analysis->sources.list)
        if (source->state == SOURCE_USED)
            add_texts_of_dump(shelf, source->dump);
    struct string_set folders = {0};
    ARRAY_FOR_EACH(file, &analysis->scan.processes.files.list) {
        char *folder = path_directory(file->path);
        if (file->kind == MEMORY_IMAGE)
            string_set_add(&folders, folder);
        free(folder);
    }
    ARRAY_FOR_EACH(folder, &folders.strings)
        add_texts_in_folder(shelf, *folder);
    string_set_free(&folders);
    return shelf;
}

void source_shelf_destroy(struct source_shelf *shelf)
{
    string_set_free(&shelf->names);
    free(shelf->texts.items);
    string_set_free(&shelf->strings);
    free(shelf);
}

bool source_shelf_holds(const struct source_shelf *shelf, const char *path)
{
    struct cursor in_map;
    return string_set_find(&shelf->names, path) != NO_INDEX ||
           source_maps_text(shelf->maps, path, &in_map);
}

static bool split(struct source_file *file, const char *path, const uint8_t *bytes, size_t size,
                  struct error *error)
{
    return text_lines_split(file, path, bytes, size) ||
           FAIL(error, path, NO_OFFSET, "is not a text file");
}

bool source_file_read(struct source_file *file, const struct source_shelf *shelf, const char *path,
                      struct error *error)
{
    *file = (struct source_file){0};
    uint32_t number = string_set_find(&shelf->names, path);
    const struct recorded_text *text = number == NO_INDEX ? NULL : &shelf->texts.items[number];
    if (text && text->has_rival)
        return FAIL(error, path, NO_OFFSET, "several texts were recorded under this name");
    if (text && !text->path)
        return split(file, path, text->bytes.next, text->bytes.left, error);
    struct cursor in_map;
    if (!text && source_maps_text(shelf->maps, path, &in_map))
        return split(file, path, in_map.next, in_map.left, error);
    struct whole_file whole;
    if (!whole_file_read(&whole, text ? text->path : path, INPUT_ANY_OWNER, SOURCE_FILE_MAX_SIZE,
                         error))
        return false;
    bool is_text = split(file, path, (const uint8_t *)whole.text, whole.size, error);
    file->is_newer = is_text && !text && whole.modified > shelf->recording_end;
    free(whole.text);
    return is_text;
}

void source_file_free(struct source_file *file)
{
    ARRAY_FOR_EACH(line, &file->lines)
        free(*line);
    free(file->lines.items);
}
