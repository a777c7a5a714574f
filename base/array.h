/* Growable arrays of any type. All zeros is an empty one; free `items` when done. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include "base/memory.h"

#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        __typeof__(type) *items;                                                                   \
        size_t count;                                                                              \
        size_t capacity;                                                                           \
    }

/* Makes room for `more` further items. */
#define ARRAY_RESERVE(array, more)                                                                 \
    (!(array)->items || (array)->capacity - (array)->count < (more)                                \
         ? (void)((array)->items = array_grow((array)->items, &(array)->capacity, (array)->count,  \
                                              (more), sizeof(__typeof__(*(array)->items))))        \
         : (void)0)

/* The address of a new, uninitialised last item: `*ARRAY_PUSH(&numbers) = 7`. */
#define ARRAY_PUSH(array) (ARRAY_RESERVE(array, 1), &(array)->items[(array)->count++])

#define ARRAY_LAST(array) (&(array)->items[(array)->count - 1])

/* `item` points at each in turn. The loop must not add any. */
#define ARRAY_FOR_EACH(item, array)                                                                \
    for (__typeof__(*(array)->items) *(item) = (array)->items;                                     \
         (array)->count && (item) < (array)->items + (array)->count; (item)++)

#define ARRAY_SORT(array, compare)                                                                 \
    ((array)->count > 1                                                                            \
         ? qsort((array)->items, (array)->count, sizeof(__typeof__(*(array)->items)), compare)     \
         : (void)0)

/* What a qsort comparison returns for two numbers. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

static inline NEVER_NULL void *array_grow(void *items, size_t *capacity, size_t count, size_t more,
                                          size_t size)
{
    size_t needed;
    if (__builtin_add_overflow(count, more, &needed))
        return memory_require(NULL);
    size_t doubled = *capacity ? *capacity * 2 : 8;
    *capacity = needed > doubled ? needed : doubled;
    return memory_resize(items, *capacity, size);
}

#endif
