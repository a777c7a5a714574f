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

#endif
