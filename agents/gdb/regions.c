#include "agents/gdb/regions.h"

#include <pthread.h>
#include <stdatomic.h>
#include <string.h>

#define MOST_REGIONS 65536u /* Linux gives a process fewer mappings, by default */

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct region regions[MOST_REGIONS]; /* ascending and apart */
static atomic_size_t count;

void regions_lock(void)
{
    pthread_mutex_lock(&lock);
}

void regions_unlock(void)
{
    pthread_mutex_unlock(&lock);
}

static size_t first_ending_after(uintptr_t address)
{
    size_t low = 0;
    for (size_t high = count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (regions[middle].range.end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* `added` may be NULL. In a full table, new regions are forgotten, and so their code is. */
static void replace(struct range range, const struct region *added)
{
    regions_lock();
    size_t first = first_ending_after(range.start);
    size_t end = first;
    while (end < count && regions[end].range.start < range.end)
        end++;
    struct region pieces[3];
    size_t piece_count = 0;
    if (first < end && regions[first].range.start < range.start) {
        pieces[piece_count] = regions[first];
        pieces[piece_count++].range.end = range.start;
    }
    if (added)
        pieces[piece_count++] = *added;
    if (first < end && regions[end - 1].range.end > range.end) {
        pieces[piece_count] = regions[end - 1];
        pieces[piece_count++].range.start = range.end;
    }
    size_t others = count - (end - first);
    if (others + piece_count > MOST_REGIONS)
        piece_count = 0;
    memmove(regions + first + piece_count, regions + end, (count - end) * sizeof *regions);
    memcpy(regions + first, pieces, piece_count * sizeof *regions);
    count = others + piece_count;
    regions_unlock();
}

void regions_add(struct region region)
{
    replace(region.range, &region);
}

void regions_remove(struct range range)
{
    replace(range, NULL);
}

bool regions_find(struct range range, struct region *found)
{
    if (!count)
        return false;
    regions_lock();
    size_t first = first_ending_after(range.start);
    bool overlaps = first < count && ranges_overlap(regions[first].range, range);
    if (overlaps)
        *found = regions[first];
    regions_unlock();
    return overlaps;
}
