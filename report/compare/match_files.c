#include <string.h>

#include "base/number.h"
#include "base/number_map.h"
#include "report/compare/candidate.h"

/* One shared name, such as `main`, does not show that a file was renamed. */
#define FEWEST_NAMES_FOR_RENAMING 2u

struct file {
    enum side side;
    uint32_t path;
    ARRAY(uint32_t) names;
    uint32_t partner; /* or NO_INDEX */
};

/* The files of each run that have something in common. */
struct holders {
    uint32_t count[SIDE_COUNT];
    uint32_t file[SIDE_COUNT]; /* one of them */
};

/* The last components of some paths. */
struct ending {
    uint32_t shorter;
    struct holders holders;
};

struct matcher {
    const struct string_set *texts;
    ARRAY(struct file) files;
    struct number_map has_name;   /* by file and name */
    ARRAY(struct ending) endings; /* the first is the empty one */
    struct number_map ending_index;
    struct string_set components;
};

static void list_files(struct matcher *matcher, struct candidates *candidates)
{
    struct number_map index = {0};
    ARRAY_FOR_EACH(one, &candidates->list) {
        uint64_t *known = number_map_at(&index, one->side, one->path);
        if (!*known) {
            *ARRAY_PUSH(&matcher->files) =
                (struct file){.side = one->side, .path = one->path, .partner = NO_INDEX};
            *known = matcher->files.count;
        }
        one->file = (uint32_t)*known - 1;
        if (!one->is_anonymous && !(*number_map_at(&matcher->has_name, one->file, one->name))++)
            *ARRAY_PUSH(&matcher->files.items[one->file].names) = one->name;
    }
    number_map_free(&index);
}

static void add_holders(struct holders *holders, enum side side, uint32_t file, uint32_t count)
{
    holders->count[side] += count;
    holders->file[side] = file;
}

static bool is_one_each(const struct holders *holders)
{
    return holders->count[BEFORE] == 1 && holders->count[AFTER] == 1;
}

static void pair_if_alike(struct matcher *matcher, uint32_t before, uint32_t after,
                          uint64_t shared_names)
{
    struct file *old = &matcher->files.items[before];
    struct file *new = &matcher->files.items[after];
    uint64_t fewer = min_u64(old->names.count, new->names.count);
    bool is_alike = old->path == new->path || !fewer || shared_names * 2 >= fewer;
    if (is_alike && old->partner == NO_INDEX && new->partner == NO_INDEX) {
        old->partner = after;
        new->partner = before;
    }
}

static uint64_t count_shared_names(const struct matcher *matcher, uint32_t file, uint32_t other)
{
    uint64_t count = 0;
    ARRAY_FOR_EACH(name, &matcher->files.items[file].names)
        count += number_map_find(&matcher->has_name, other, *name) != NULL;
    return count;
}

static uint32_t longer_ending(struct matcher *matcher, uint32_t shorter, const char *component)
{
    uint64_t *known = number_map_at(&matcher->ending_index, shorter,
                                    string_set_add(&matcher->components, component));
    if (!*known) {
        *known = matcher->endings.count;
        *ARRAY_PUSH(&matcher->endings) = (struct ending){.shorter = shorter};
    }
    return (uint32_t)*known;
}

static void add_endings(struct matcher *matcher, uint32_t file)
{
    char *path = string_copy(matcher->texts->strings.items[matcher->files.items[file].path]);
    uint32_t ending = 0;
    for (char *at = path + strlen(path); at-- > path;)
        if (*at == '/' || *at == '\\') {
            ending = longer_ending(matcher, ending, at + 1);
            *at = '\0';
        }
    /* No component is "/", so only equal paths share the longest ending. */
    ending = longer_ending(matcher, longer_ending(matcher, ending, path), "/");
    add_holders(&matcher->endings.items[ending].holders, matcher->files.items[file].side, file, 1);
    free(path);
}

/* Two files pair if each has no other whose path ends in as much of its own. */
static void pair_by_endings(struct matcher *matcher)
{
    *ARRAY_PUSH(&matcher->endings) = (struct ending){0};
    for (uint32_t file = 0; file < matcher->files.count; file++)
        add_endings(matcher, file);
    for (struct ending *ending = ARRAY_LAST(&matcher->endings); ending > matcher->endings.items;
         ending--) {
        const struct holders *holders = &ending->holders;
        const uint32_t *file = holders->file;
        enum side side = holders->count[BEFORE] ? BEFORE : AFTER;
        if (is_one_each(holders))
            pair_if_alike(matcher, file[BEFORE], file[AFTER],
                          count_shared_names(matcher, file[BEFORE], file[AFTER]));
        else if (!holders->count[BEFORE] != !holders->count[AFTER])
            add_holders(&matcher->endings.items[ending->shorter].holders, side, file[side],
                        holders->count[side]);
    }
}

/* Among the files that are left, a name that one file of each run has speaks for that pair. */
static void pair_by_names(struct matcher *matcher)
{
    size_t name_count = matcher->texts->strings.count;
    struct holders *by_name = memory_zeroed(name_count + 1, sizeof *by_name);
    for (uint32_t i = 0; i < matcher->files.count; i++) {
        const struct file *file = &matcher->files.items[i];
        if (file->partner == NO_INDEX)
            ARRAY_FOR_EACH(name, &file->names)
                add_holders(&by_name[*name], file->side, i, 1);
    }
    struct number_map votes = {0};
    for (size_t name = 0; name < name_count; name++)
        if (is_one_each(&by_name[name]))
            ++*number_map_at(&votes, by_name[name].file[BEFORE], by_name[name].file[AFTER]);
    ARRAY_FOR_EACH(pair, &votes.entries)
        if (pair->value >= FEWEST_NAMES_FOR_RENAMING)
            pair_if_alike(matcher, (uint32_t)pair->first, (uint32_t)pair->second, pair->value);
    number_map_free(&votes);
    free(by_name);
}

void match_files(struct candidates *candidates)
{
    struct matcher matcher = {.texts = &candidates->texts};
    list_files(&matcher, candidates);
    if (!matcher.files.count)
        return;
    pair_by_endings(&matcher);
    pair_by_names(&matcher);
    ARRAY_FOR_EACH(one, &candidates->list)
        one->file = (uint32_t)min_u64(one->file, matcher.files.items[one->file].partner);

    ARRAY_FOR_EACH(file, &matcher.files)
        free(file->names.items);
    free(matcher.files.items);
    free(matcher.endings.items);
    number_map_free(&matcher.has_name);
    number_map_free(&matcher.ending_index);
    string_set_free(&matcher.components);
}
