#include "agents/gdb/regions.h"

#include <pthread.h>
#include <string.h>

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
struct regions executable_regions;

void regions_lock(void)
{
    pthread_mutex_lock(&lock);
}

void regions_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static size_t first_ending_after(const struct regions *table, uintptr_t address)
{
    size_t low = 0;
    for (size_t high = table->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (table->list[middle].range.end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* `added` may be NULL. In a full table, new regions are forgotten, and so their code is. */
static void replace(struct regions *table, struct range range, const struct region *added)
{
    regions_lock();
    size_t first = first_ending_after(table, range.start);
    size_t end = first;
    while (end < table->count && table->list[end].range.start < range.end)
        end++;
    struct region pieces[3];
    size_t piece_count = 0;
    if (first < end && table->list[first].range.start < range.start) {
        pieces[piece_count] = table->list[first];
        pieces[piece_count++].range.end = range.start;
    }
    if (added)
        pieces[piece_count++] = *added;
    if (first < end && table->list[end - 1].range.end > range.end) {
        pieces[piece_count] = table->list[end - 1];
        pieces[piece_count++].range.start = range.end;
    }
    size_t others = table->count - (end - first);
    if (others + piece_count > MOST_REGIONS)
        piece_count = 0;
    memmove(table->list + first + piece_count, table->list + end,
            (table->count - end) * sizeof *pieces);
    memcpy(table->list + first, pieces, piece_count * sizeof *pieces);
    table->count = others + piece_count;
    regions_unlock();
}

void regions_add(struct regions *table, struct region region)
{
    replace(table, region.range, &region);
}

void regions_remove(struct regions *table, struct range range)
{
    replace(table, range, NULL);
}

bool regions_find(struct regions *table, struct range range, struct region *found)
{
    if (!table->count)
        return false;
    regions_lock();
    size_t first = first_ending_after(table, range.start);
    bool overlaps = first < table->count && ranges_overlap(table->list[first].range, range);
    if (overlaps)
        *found = table->list[first];
    regions_unlock();
    return overlaps;
}
