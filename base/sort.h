/* A stable sort by number, in linear time: qsort is too slow for a million functions. */
#ifndef BASE_SORT_H
#define BASE_SORT_H

#include <stddef.h>
#include <stdint.h>

struct keyed {
    uint64_t key;
    uint64_t value;
};

void sort_keyed(struct keyed *items, size_t count);

/* Sorts structures by their uint64_t at `key_offset`. Sort by the least important key first. */
void sort_by_field(void *items, size_t count, size_t item_size, size_t key_offset);

#define ARRAY_SORT_BY(array, field)                                                                \
    sort_by_field((array)->items, (array)->count, sizeof *(array)->items,                          \
                  offsetof(__typeof__(*(array)->items), field))

/* How many of these ascending numbers are at most `key`. */
static inline size_t count_up_to(const uint64_t *numbers, size_t count, uint64_t key)
{
    size_t low = 0;
    /* A product, because a branch here is mispredicted half of the time. */
    for (; count; count /= 2)
        low += (numbers[low + count / 2] <= key) * (count - count / 2);
    return low;
}

/* How many items start at or before `offset`. Each begins with a uint32_t offset, and they ascend.
 */
static inline size_t count_started(const void *items, size_t count, size_t item_size,
                                   uint32_t offset)
{
    size_t low = 0;
    while (count) {
        size_t half = count / 2;
        const uint32_t *start = (const void *)((const char *)items + (low + half) * item_size);
        low += *start <= offset ? count - half : 0;
        count = half;
    }
    return low;
}

#endif
