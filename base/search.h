/* Binary search. */
#ifndef BASE_SEARCH_H
#define BASE_SEARCH_H

#include <stddef.h>
#include <stdint.h>

/*
 * How many of `count` items pass `test`, given that those come first. `test` reads item number
 * `index`. The step is a product, because a branch there is mispredicted half of the time.
 */
#define COUNT_PASSING(count, index, test)                                                          \
    __extension__({                                                                                \
        size_t passed_ = 0;                                                                        \
        for (size_t left_ = (count); left_; left_ /= 2) {                                          \
            const size_t index = passed_ + left_ / 2;                                              \
            passed_ += (size_t)(test) * (left_ - left_ / 2);                                       \
        }                                                                                          \
        passed_;                                                                                   \
    })

/* How many of these ascending numbers are at most `key`. */
static inline size_t count_up_to(const uint64_t *numbers, size_t count, uint64_t key)
{
    return COUNT_PASSING(count, i, numbers[i] <= key);
}

#endif
