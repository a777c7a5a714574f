/*
 * A name that a file has once in each run is matched at once, wherever it moved. Those functions
 * are the landmarks. The others, anonymous or of one name, are told apart by how they lie between
 * the landmarks. What stays in doubt is pooled, since a guess could blame the wrong function.
 */
#include <string.h>

#include "base/number.h"
#include "base/sort.h"
#include "report/compare/candidate.h"

/* How far one place is after another: lines, and columns from there or from the line's start. */
struct distance {
    uint32_t lines, columns;
};

struct entry {
    /* Keys to sort by. */
    uint64_t place, file_and_name, landmark, detail, side;

    struct candidate *candidate;
    uint32_t index;
    struct distance distance; /* from the landmark before it */
    bool is_unmoved;          /* the landmarks around it are as far apart in both runs */
};

/* Entries with equal keys, in the order of their places. */
struct group {
    struct entry *entries[SIDE_COUNT];
    size_t count[SIDE_COUNT];
};

/* What follows a landmark, or the start of a file, up to the next landmark. */
struct stretch {
    uint32_t end; /* that landmark's match plus one, or 0 at the end of the file */
    struct distance length;
};

struct matcher {
    ARRAY(struct entry) open; /* those with no match yet */
};

static struct distance distance_between(const struct candidate *from, const struct candidate *to)
{
    return (struct distance){to->line - from->line,
                             to->column - (to->line == from->line ? from->column : 0)};
}

static bool is_even(const struct group *group)
{
    return group->count[BEFORE] == group->count[AFTER];
}

static bool is_one_each(const struct group *group)
{
    return is_even(group) && group->count[BEFORE] == 1;
}

static void pair(const struct entry *old, const struct entry *new)
{
    old->candidate->match = new->candidate->match = old->index;
}

static void pair_landmarks(const struct group *group)
{
    if (is_one_each(group) && !group->entries[BEFORE]->candidate->is_anonymous)
        pair(group->entries[BEFORE], group->entries[AFTER]);
}

static void pair_variants(const struct group *group)
{
    if (is_one_each(group) && !group->entries[BEFORE]->candidate->line &&
        !group->entries[AFTER]->candidate->line)
        pair(group->entries[BEFORE], group->entries[AFTER]);
}

/* That each run has as many says nothing about those which it has by chance. */
static void pair_in_order(const struct group *group)
{
    const struct entry *old = group->entries[BEFORE];
    const struct entry *new = group->entries[AFTER];
    for (size_t i = 0; i < group->count[BEFORE]; i++)
        if (!old[i].candidate->is_faint || !new[i].candidate->is_faint ||
            old[i].distance.lines == new[i].distance.lines)
            pair(&old[i], &new[i]);
}

static void pair_if_indented(const struct group *group)
{
    const struct entry *old = group->entries[BEFORE];
    const struct entry *new = group->entries[AFTER];
    if (!is_even(group) || is_one_each(group) || old->is_unmoved)
        return;
    uint32_t indent = new->distance.columns - old->distance.columns;
    for (size_t i = 0; i < group->count[BEFORE]; i++)
        if (!indent || new[i].distance.columns - old[i].distance.columns != indent)
            return;
    pair_in_order(group);
}

/* What fits if all moved by one number of lines. */
struct fit {
    size_t count;
    bool keeps_ranks; /* each pair has the same rank in both runs */
};

static struct fit fit_shift(const struct group *group, int64_t shift, bool pairs)
{
    const struct entry *old = group->entries[BEFORE];
    const struct entry *new = group->entries[AFTER];
    struct fit fit = {.keeps_ranks = true};
    for (size_t i = 0, j = 0; i < group->count[BEFORE] && j < group->count[AFTER];) {
        int order = COMPARE(old[i].distance.lines + shift, new[j].distance.lines);
        if (order == 0) {
            fit.count++;
            fit.keeps_ranks &= i == j;
            if (pairs)
                pair(&old[i], &new[j]);
        }
        i += order <= 0;
        j += order >= 0;
    }
    return fit;
}

/* They stayed, or all moved as far as the last did, or kept their order: whichever fits best. */
static void pair_by_lines(const struct group *group)
{
    size_t fewer = min_u64(group->count[BEFORE], group->count[AFTER]);
    if (!fewer || !group->entries[BEFORE]->candidate->line ||
        !group->entries[AFTER]->candidate->line)
        return;
    int64_t shift = (int64_t)group->entries[AFTER][group->count[AFTER] - 1].distance.lines -
                    group->entries[BEFORE][group->count[BEFORE] - 1].distance.lines;
    struct fit stayed = fit_shift(group, 0, false);
    struct fit moved = fit_shift(group, shift, false);
    bool is_edited = !group->entries[BEFORE]->is_unmoved;
    if (is_edited && is_even(group) && stayed.keeps_ranks)
        pair_in_order(group);
    else if (is_edited && moved.count == fewer && fewer > max_u64(stayed.count, 1))
        fit_shift(group, shift, true);
    else if (!is_edited || !shift || stayed.count > moved.count)
        fit_shift(group, 0, true);
}

/* Its own first line was edited. */
static void pair_if_on_same_line(const struct group *group)
{
    if (is_one_each(group))
        fit_shift(group, 0, true);
}

static void pool(const struct group *group)
{
    if (!group->count[BEFORE] || !group->count[AFTER])
        return;
    for (size_t i = 0; i < group->count[BEFORE] + group->count[AFTER]; i++) {
        group->entries[BEFORE][i].candidate->match = group->entries[BEFORE]->index;
        group->entries[BEFORE][i].candidate->is_pooled = true;
    }
}

static bool has_same_keys(const struct entry *a, const struct entry *b)
{
    return a->file_and_name == b->file_and_name && a->landmark == b->landmark &&
           a->detail == b->detail;
}

static void for_each_group(struct matcher *matcher, void (*visit)(const struct group *group))
{
    ARRAY_SORT_BY(&matcher->open, place);
    ARRAY_SORT_BY(&matcher->open, side);
    ARRAY_SORT_BY(&matcher->open, detail);
    ARRAY_SORT_BY(&matcher->open, landmark);
    ARRAY_SORT_BY(&matcher->open, file_and_name);
    for (size_t next = 0; next < matcher->open.count;) {
        struct entry *first = &matcher->open.items[next];
        struct group group = {.entries[BEFORE] = first};
        while (next < matcher->open.count && has_same_keys(first, &matcher->open.items[next]))
            group.count[matcher->open.items[next++].side]++;
        group.entries[AFTER] = first + group.count[BEFORE];
        visit(&group);
    }
}

static void drop_matched(struct matcher *matcher)
{
    size_t kept = 0;
    ARRAY_FOR_EACH(entry, &matcher->open)
        if (entry->candidate->match == NO_INDEX)
            matcher->open.items[kept++] = *entry;
    matcher->open.count = kept;
}

/* A stretch has the number of its landmark's match. Those at the starts of files come after. */
static void find_stretches(struct matcher *matcher)
{
    size_t count = matcher->open.count;
    struct stretch(*stretches)[SIDE_COUNT] = memory_zeroed(2 * count + 1, sizeof *stretches);
    ARRAY_FOR_EACH(entry, &matcher->open)
        entry->detail = (uint64_t)entry->candidate->file * SIDE_COUNT + entry->side;
    ARRAY_SORT_BY(&matcher->open, place);
    ARRAY_SORT_BY(&matcher->open, detail);
    static const struct candidate start_of_file;
    const struct candidate *from = NULL;
    uint64_t landmark = 0;
    ARRAY_FOR_EACH(entry, &matcher->open) {
        const struct candidate *one = entry->candidate;
        if (!from || entry->detail != entry[-1].detail) {
            from = &start_of_file;
            landmark = count + one->file;
        }
        entry->landmark = landmark;
        entry->distance = distance_between(from, one);
        if (one->match != NO_INDEX && one->line) {
            stretches[landmark][one->side] = (struct stretch){one->match + 1, entry->distance};
            from = one;
            landmark = one->match;
        }
    }
    ARRAY_FOR_EACH(entry, &matcher->open) {
        const struct stretch *both = stretches[entry->landmark];
        entry->is_unmoved = entry->candidate->line && both->end &&
                            memcmp(&both[BEFORE], &both[AFTER], sizeof *both) == 0;
    }
    free(stretches);
}

static uint64_t by_nothing(const struct entry *entry)
{
    (void)entry;
    return 0;
}

static uint64_t by_variant(const struct entry *entry)
{
    return entry->candidate->variant;
}

static uint64_t by_column(const struct entry *entry)
{
    return entry->distance.columns;
}

/* After an edit, a function may lie on another's old line. */
static uint64_t by_unmoved_line(const struct entry *entry)
{
    return entry->is_unmoved ? entry->distance.lines : 0;
}

static void run_pass(struct matcher *matcher, uint64_t (*detail)(const struct entry *entry),
                     void (*visit)(const struct group *group))
{
    drop_matched(matcher);
    ARRAY_FOR_EACH(entry, &matcher->open)
        entry->detail = detail(entry);
    for_each_group(matcher, visit);
}

void match_functions(struct candidates *candidates)
{
    struct matcher matcher = {0};
    for (uint32_t i = 0; i < candidates->list.count; i++) {
        struct candidate *one = &candidates->list.items[i];
        one->match = NO_INDEX;
        *ARRAY_PUSH(&matcher.open) = (struct entry){
            .place = (uint64_t)one->line << 32 | one->column,
            .file_and_name = (uint64_t)one->file << 32 | one->name,
            .side = one->side,
            .candidate = one,
            .index = i,
        };
    }
    for_each_group(&matcher, pair_landmarks);
    find_stretches(&matcher);
    run_pass(&matcher, by_variant, pair_variants);
    run_pass(&matcher, by_nothing, pair_if_indented);
    run_pass(&matcher, by_column, pair_by_lines);
    run_pass(&matcher, by_unmoved_line, pair_if_on_same_line);
    /* What is left where nothing moved has no counterpart. The rest may have moved anywhere. */
    ARRAY_FOR_EACH(entry, &matcher.open) {
        if (entry->is_unmoved && entry->candidate->match == NO_INDEX)
            entry->candidate->match = entry->index;
        entry->landmark = 0;
    }
    run_pass(&matcher, by_nothing, pool);
    ARRAY_FOR_EACH(entry, &matcher.open)
        if (entry->candidate->match == NO_INDEX)
            entry->candidate->match = entry->index;
    free(matcher.open.items);
}
