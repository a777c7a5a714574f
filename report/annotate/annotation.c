#include "report/annotate/annotation.h"

#include <errno.h>

#include "base/text.h"

/* Java names a file by its package. */
static const char *const usual_folders[] = {"src/main/java", "src/main/kotlin", "src/main/scala",
                                            "src"};

static bool read_under(struct annotated_file *file, const struct source_shelf *shelf,
                       const char *folder, const char *name)
{
    struct error ignored;
    char *path = string_format("%s/%s", folder, name);
    bool is_read = source_file_read(&file->text, shelf, path, &ignored);
    if (is_read)
        file->path = text_copy_plain(path);
    free(path);
    return is_read;
}

/* The longest end of the name that a folder has. */
static bool read_from_folders(struct annotated_file *file, const struct source_shelf *shelf,
                              const char *name, const struct words *folders)
{
    for (const char *end = name; *(end += strspn(end, "/")); end += strcspn(end, "/"))
        ARRAY_FOR_EACH(folder, &folders->list)
            if (read_under(file, shelf, *folder, end))
                return true;
    return false;
}

static void read_text(struct annotated_file *file, const struct source_shelf *shelf,
                      const char *name, const struct words *folders)
{
    if (!source_shelf_holds(shelf, name) && read_from_folders(file, shelf, name, folders))
        return;
    struct error error;
    if (!source_file_read(&file->text, shelf, name, &error)) {
        bool is_missing = error.system_code == ENOENT;
        for (size_t i = 0; is_missing && *name != '/' && i < LENGTH_OF(usual_folders); i++)
            if (read_under(file, shelf, usual_folders[i], name))
                return;
        file->lack = is_missing
                         ? string_copy("It was not found; name its folder with --source-dir.")
                         : text_copy_plain(error.message);
    }
    file->path = string_copy(name);
}

static int costliest_first(const void *left, const void *right)
{
    const struct annotated_file *a = left, *b = right;
    int order = COMPARE(b->weight.total.period, a->weight.total.period);
    return order ? order : COMPARE(a->name, b->name);
}

static void list_files(struct annotation *annotation)
{
    ARRAY_FOR_EACH(line, &annotation->tally.lines) {
        if (!annotation->files.count || ARRAY_LAST(&annotation->files)->name != line->file)
            *ARRAY_PUSH(&annotation->files) =
                (struct annotated_file){.name = line->file, .lines = line};
        ARRAY_LAST(&annotation->files)->line_count++;
        weight_add(&ARRAY_LAST(&annotation->files)->weight, &line->weight);
    }
    ARRAY_SORT(&annotation->files, costliest_first);
    const struct profile *profile = annotation->profile;
    const struct place *start =
        &profile->places.items[profile->definitions.items[annotation->tally.definition].place];
    if (!annotation->files.count && start->line)
        *ARRAY_PUSH(&annotation->files) = (struct annotated_file){.name = start->file};
}

void annotation_make(struct annotation *annotation, const struct report *report,
                     const struct candidates *candidates, const struct words *source_folders,
                     struct disassembler *disassembler)
{
    const struct profile *profile = &report->profile;
    *annotation = (struct annotation){profile, tally_function(profile, candidates),
                                      .has_assembly = disassembler};
    list_files(annotation);
    struct source_shelf *shelf = source_shelf_create(report);
    ARRAY_FOR_EACH(file, &annotation->files)
        read_text(file, shelf, profile_text(profile, file->name), source_folders);
    source_shelf_destroy(shelf);
    bool is_big_endian =
        report->analysis.scan.recording.swap != (__BYTE_ORDER__ == __ORDER_BIG_ENDIAN__);
    if (disassembler)
        ARRAY_FOR_EACH(code, &annotation->tally.codes)
            *ARRAY_PUSH(&annotation->assemblies) =
                assembly_read(profile, &annotation->tally, code, disassembler, is_big_endian);
}

void annotation_free(struct annotation *annotation)
{
    ARRAY_FOR_EACH(file, &annotation->files) {
        source_file_free(&file->text);
        free(file->path);
        free(file->lack);
    }
    free(annotation->files.items);
    ARRAY_FOR_EACH(assembly, &annotation->assemblies)
        assembly_free(assembly);
    free(annotation->assemblies.items);
    tally_free(&annotation->tally);
}
