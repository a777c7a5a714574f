#include "analysis/sources/dump_search.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>

#include "analysis/dump_name.h"
#include "base/files/file.h"
#include "base/text.h"

/* The recording may lie in a home directory, so the search below it is bounded. */
#define DEEPEST 8u
#define MOST_ENTRIES 200000u

struct folder {
    char *path;
    unsigned depth;
};

struct dump_search {
    const struct source_options *options;
    char *beside; /* the directory that holds the recording */
    ARRAY(struct candidate *) opened;
    struct number_map by_inode; /* one more than an index into `opened` */
    uint64_t kept_bytes;        /* of the dumps so far, which share the allowance */
    bool has_walked;
    const char *limit_met;   /* by the walk, or NULL */
    struct string_set names; /* of the dumps in subdirectories */
    ARRAY(ARRAY(char *)) paths_by_name;
};

struct dump_search *dump_search_create(const struct recording *recording,
                                       const struct source_options *options)
{
    struct dump_search *search = memory_zeroed(1, sizeof *search);
    search->options = options;
    search->beside = recording_home(recording);
    return search;
}

static bool is_in_named_directory(const struct dump_search *search, const char *path)
{
    ARRAY_FOR_EACH(directory, &search->options->directories)
        if (text_starts_with(path, *directory) && path[strlen(*directory)] == '/')
            return true;
    return false;
}

static struct candidate *open_candidate(struct dump_search *search, const char *path,
                                        unsigned input_flags)
{
    struct candidate *candidate = memory_zeroed(1, sizeof *candidate);
    struct dump_options options = search->options->dump;
    options.input_flags |= input_flags;
    options.kept_bytes -= search->kept_bytes;
    struct error error;
    candidate->path = string_copy(path);
    candidate->is_in_named_directory = is_in_named_directory(search, path);
    candidate->taken_by = NO_INDEX;
    struct input input;
    if (input_open(&input, path, options.input_flags, &error)) {
        candidate->was_read = true;
        candidate->dump = dump_open_input(&input, path, &options, &error);
        input_close(&input);
    }
    if (candidate->dump && candidate->dump->keeps_pages)
        search->kept_bytes += candidate->dump->size;
    if (candidate->dump)
        candidate->times = dump_times_of(candidate->dump);
    else
        candidate->refusal = string_copy(error.message);
    *ARRAY_PUSH(&search->opened) = candidate;
    return candidate;
}

static void try_path(struct dump_search *search, const char *path, unsigned input_flags,
                     struct candidates *found)
{
    struct stat status;
    if (stat(path, &status)) {
        if (errno == EACCES && !text_starts_with(path, "/proc/"))
            *ARRAY_PUSH(&found->list) = open_candidate(search, path, input_flags);
        return;
    }
    uint64_t *known = number_map_at(&search->by_inode, status.st_dev, status.st_ino);
    /* What was refused behind a link may be fine under its own name. */
    const struct candidate *earlier = *known ? search->opened.items[*known - 1] : NULL;
    if (!earlier || (!earlier->was_read && strcmp(earlier->path, path) != 0)) {
        open_candidate(search, path, input_flags);
        *known = search->opened.count;
    }
    *ARRAY_PUSH(&found->list) = search->opened.items[*known - 1];
}

static void try_both_forms(struct dump_search *search, const char *prefix, const char *separator,
                           const char *name, size_t length, unsigned input_flags,
                           struct candidates *found)
{
    static const char *const endings[] = {"", ".gz"};
    for (size_t i = 0; i < LENGTH_OF(endings); i++) {
        char *path = string_format("%s%s%.*s%s", prefix, separator, (int)length, name, endings[i]);
        try_path(search, path, input_flags, found);
        free(path);
    }
}

static void remember_dump(struct dump_search *search, const struct dump_name *name, char *path)
{
    char *key = string_format("%.*s", (int)name->length, name->base);
    uint32_t number = string_set_add(&search->names, key);
    if (number == search->paths_by_name.count)
        memset(ARRAY_PUSH(&search->paths_by_name), 0, sizeof *search->paths_by_name.items);
    *ARRAY_PUSH(&search->paths_by_name.items[number]) = path;
    free(key);
}

static bool is_subdirectory(DIR *directory, const struct dirent *entry)
{
    struct stat status;
    if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0 ||
        text_ends_with(entry->d_name, ".images"))
        return false;
    if (entry->d_type != DT_UNKNOWN)
        return entry->d_type == DT_DIR;
    return fstatat(dirfd(directory), entry->d_name, &status, AT_SYMLINK_NOFOLLOW) == 0 &&
           S_ISDIR(status.st_mode);
}

/* Breadth first, so that the bound cuts off the least likely places. */
static void walk_below(struct dump_search *search, const char *top)
{
    ARRAY(struct folder) queue = {0};
    *ARRAY_PUSH(&queue) = (struct folder){string_copy(top), 0};
    size_t entries = 0;
    for (size_t next = 0; next < queue.count; next++) {
        struct folder folder = queue.items[next];
        const char *limit = entries > MOST_ENTRIES   ? "200000 entries"
                            : folder.depth > DEEPEST ? "8 levels"
                                                     : NULL;
        search->limit_met = limit ? limit : search->limit_met;
        DIR *directory = limit ? NULL : opendir(folder.path);
        for (struct dirent *entry; directory && (entry = readdir(directory)); entries++) {
            struct dump_name name;
            if (dump_name_parse(entry->d_name, &name))
                remember_dump(search, &name, string_format("%s/%s", folder.path, entry->d_name));
            else if (is_subdirectory(directory, entry))
                *ARRAY_PUSH(&queue) = (struct folder){
                    string_format("%s/%s", folder.path, entry->d_name), folder.depth + 1};
        }
        if (directory)
            closedir(directory);
        free(folder.path);
    }
    free(queue.items);
}

static void try_subdirectories(struct dump_search *search, const struct dump_name *name,
                               struct candidates *found)
{
    if (!search->has_walked) {
        ARRAY_FOR_EACH(directory, &search->options->directories)
            walk_below(search, *directory);
        walk_below(search, search->beside);
        search->has_walked = true;
    }
    char *key = string_format("%.*s", (int)name->length, name->base);
    uint32_t number = string_set_find(&search->names, key);
    if (number != NO_INDEX)
        ARRAY_FOR_EACH(path, &search->paths_by_name.items[number])
            try_path(search, *path, INPUT_OWN_LINK, found);
    free(key);
}

void dump_search_find(struct dump_search *search, const struct source *source, uint32_t pid,
                      bool deep, struct candidates *found)
{
    struct dump_name name;
    found->list.count = 0;
    if (source->is_given) {
        try_path(search, source->path, 0, found);
        return;
    }
    if (!dump_name_parse(source->path, &name))
        return;
    size_t path_length = (size_t)(name.base - source->path) + name.length;
    ARRAY_FOR_EACH(directory, &search->options->directories)
        try_both_forms(search, *directory, "/", name.base, name.length, INPUT_OWN_LINK, found);
    try_both_forms(search, "", "", source->path, path_length, INPUT_NO_LINK, found);
    try_both_forms(search, search->beside, "/", name.base, name.length, INPUT_OWN_LINK, found);
    char root[32];
    snprintf(root, sizeof root, "/proc/%u/root", (unsigned)pid);
    if (source->path[0] == '/')
        try_both_forms(search, root, "", source->path, path_length, INPUT_NO_LINK, found);
    if (deep)
        try_subdirectories(search, &name, found);
}

const char *dump_search_limit_met(const struct dump_search *search)
{
    return search->limit_met;
}

bool dump_search_has_seen(const struct dump_search *search, const char *path)
{
    struct stat status;
    return stat(path, &status) == 0 &&
           number_map_find(&search->by_inode, status.st_dev, status.st_ino);
}

void dump_search_close_unused(struct dump_search *search)
{
    ARRAY_FOR_EACH(candidate, &search->opened) {
        if ((*candidate)->taken_by == NO_INDEX && (*candidate)->dump) {
            dump_close((*candidate)->dump);
            (*candidate)->dump = NULL;
        }
    }
}

void dump_search_destroy(struct dump_search *search)
{
    if (!search)
        return;
    ARRAY_FOR_EACH(candidate, &search->opened) {
        if ((*candidate)->dump)
            dump_close((*candidate)->dump);
        free((*candidate)->path);
        free((*candidate)->refusal);
        free((*candidate)->code.ranges.items);
        free(*candidate);
    }
    ARRAY_FOR_EACH(paths, &search->paths_by_name) {
        ARRAY_FOR_EACH(path, paths)
            free(*path);
        free(paths->items);
    }
    free(search->paths_by_name.items);
    string_set_free(&search->names);
    number_map_free(&search->by_inode);
    free(search->opened.items);
    free(search->beside);
    free(search);
}
