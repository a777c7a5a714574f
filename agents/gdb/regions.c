#include "agents/gdb/regions.h"

#include <pthread.h>
#include <string.h>
#include <sys/mman.h>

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

static size_t capacity_of(const struct regions *table)
{
    return table->many ? MOST_REGIONS : FEW_REGIONS;
}

bool regions_have_room(struct regions *table)
{
    size_t needed = table->count + 2;
    void *many = needed > FEW_REGIONS && !table->many
                     ? mmap(NULL, MOST_REGIONS * sizeof *table->many, PROT_READ | PROT_WRITE,
                            MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
                     : MAP_FAILED;
    if (many != MAP_FAILED) {
        regions_lock();
        table->many = memcpy(many, table->few, sizeof table->few);
        regions_unlock();
    }
    return needed <= capacity_of(table);
}

static size_t first_ending_after(struct regions *table, uintptr_t address)
{
    const struct region *list = regions_list(table);
    size_t low = 0;
    for (size_t high = table->count; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (list[middle].range.end <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* `added` may be NULL. In a full table, new regions are forgotten, and so their code is. */
static void replace(struct regions *table, struct range range, const struct region *added)
{
    regions_have_room(table);
    regions_lock();
    struct region *list = regions_list(table);
    size_t first = first_ending_after(table, range.start);
    size_t end = first;
    while (end < table->count && list[end].range.start < range.end)
        end++;
    struct region pieces[3];
    size_t piece_count = 0;
    if (first < end && list[first].range.start < range.start) {
        pieces[piece_count] = list[first];
        pieces[piece_count++].range.end = range.start;
    }
    if (added)
        pieces[piece_count++] = *added;
    if (first < end && list[end - 1].range.end > range.end) {
        pieces[piece_count] = list[end - 1];
        pieces[piece_count++].range.start = range.end;
    }
    size_t others = table->count - (end - first);
    if (others + piece_count > capacity_of(table))
        piece_count = 0;
    memmove(list + first + piece_count, list + end, (table->count - end) * sizeof *pieces);
    memcpy(list + first, pieces, piece_count * sizeof *pieces);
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
    const struct region *list = regions_list(table);
    size_t first = first_ending_after(table, range.start);
    bool overlaps = first < table->count && ranges_overlap(list[first].range, range);
    if (overlaps)
        *found = list[first];
    regions_unlock();
    return overlaps;
}
