#include "inspect/dump_folder.h"

#include <errno.h>
#include <fts.h>
#include <unistd.h>

#include "analysis/dump_name.h"
#include "base/files/file.h"
#include "base/text.h"

bool is_folder(const char *path)
{
    struct stat status;
    return !path_is_dash(path) && stat(path, &status) == 0 && S_ISDIR(status.st_mode);
}

static int compare_entries(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

/* As `gzip --keep` leaves one. The order of names has put the original first. */
static bool is_compressed_copy(const struct string_set *paths, const char *path)
{
    if (!text_ends_with(path, ".gz"))
        return false;
    char *original = memory_require(strndup(path, strlen(path) - strlen(".gz")));
    bool is_listed = string_set_find(paths, original) != NO_INDEX;
    free(original);
    return is_listed;
}

static bool take_entry(const FTSENT *entry, struct string_set *paths, struct error *error)
{
    struct dump_name name;
    if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS) {
        errno = entry->fts_errno;
        return FAIL_SYSTEM(error, entry->fts_path, "look for dumps in it");
    }
    if ((entry->fts_info == FTS_F || entry->fts_info == FTS_SL) &&
        dump_name_parse(entry->fts_name, &name) && !is_compressed_copy(paths, entry->fts_path))
        string_set_add(paths, entry->fts_path);
    return true;
}

bool dump_folder_list(const char *folder, struct string_set *paths, struct error *error)
{
    FTS *walk = fts_open((char *[]){(char *)folder, NULL},
                         FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_entries);
    if (!walk)
        return FAIL_SYSTEM(error, folder, "look for dumps in it");
    bool ok = true;
    for (const FTSENT *entry; ok && (entry = fts_read(walk));)
        ok = take_entry(entry, paths, error);
    fts_close(walk);
    if (ok && !paths->strings.count)
        return FAIL(error, folder, NO_OFFSET,
                    "holds no jit-PID.dump; check that the runtime ran with JITDUMPDIR set to it");
    return ok;
}

static bool add_dump(struct run_dumps *run, const char *path, const struct dump_options *options,
                     struct warnings *warnings, struct error *error)
{
    struct dump *dump = dump_open(path, options, error);
    if (!dump)
        return false;
    warnings_merge(warnings, &dump->warnings);
    *ARRAY_PUSH(&run->list) = (struct run_dump){.dump = dump};
    return true;
}

static int compare_starts(const void *left, const void *right)
{
    const struct dump *a = ((const struct run_dump *)left)->dump;
    const struct dump *b = ((const struct run_dump *)right)->dump;
    int order = COMPARE(a->header.timestamp, b->header.timestamp);
    return order ? order : strcmp(a->path, b->path);
}

static bool share_load(const struct dump *a, const struct dump *b, size_t number)
{
    return number < a->loads.count &&
           a->loads.items[number].address == b->loads.items[number].address &&
           strcmp(dump_load_name(a, &a->loads.items[number]),
                  dump_load_name(b, &b->loads.items[number])) == 0;
}

/* libjitwriter gives all that a child inherits the time of the fork, as it does the header. */
static void find_inherited(const struct run_dump *first, struct run_dump *child)
{
    const struct dump *dump = child->dump;
    size_t loads = 0, moves = 0;
    while (loads < dump->loads.count && dump->loads.items[loads].time == dump->header.timestamp)
        loads++;
    while (moves < dump->moves.count && dump->moves.items[moves].time == dump->header.timestamp)
        moves++;
    for (const struct run_dump *earlier = child; loads && dump->producer && earlier > first;)
        if (share_load((--earlier)->dump, dump, loads - 1)) {
            child->inherited_loads = loads;
            child->inherited_moves = moves;
            return;
        }
}

bool run_dumps_open(struct run_dumps *run, const char *path, const struct dump_options *options,
                    struct warnings *warnings, struct error *error)
{
    if (!is_folder(path))
        return add_dump(run, path, options, warnings, error);
    const struct dump_options found = {.input_flags = FOLDER_DUMP_FLAGS,
                                       .line_bias = options->line_bias};
    struct string_set paths = {0};
    bool ok = dump_folder_list(path, &paths, error);
    for (size_t i = 0; ok && i < paths.strings.count; i++)
        ok = add_dump(run, paths.strings.items[i], &found, warnings, error);
    string_set_free(&paths);
    ARRAY_SORT(&run->list, compare_starts);
    ARRAY_FOR_EACH(one, &run->list)
        find_inherited(run->list.items, one);
    return ok;
}

void run_dumps_close(struct run_dumps *run)
{
    ARRAY_FOR_EACH(one, &run->list)
        dump_close(one->dump);
    free(run->list.items);
    *run = (struct run_dumps){0};
}
