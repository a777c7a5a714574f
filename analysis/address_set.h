/* A set of addresses, as ranges. Add them all, then settle the set before asking anything. */
#ifndef ANALYSIS_ADDRESS_SET_H
#define ANALYSIS_ADDRESS_SET_H

#include "analysis/processes.h"
#include "base/array.h"
#include "base/sort.h"

/* All zeros is an empty set. Free `ranges.items` when done. */
struct address_set {
    ARRAY(struct keyed) ranges; /* the key is a start, the value an end */
};

void address_set_add(struct address_set *set, uint64_t start, uint64_t end);
/* Adds those of a process's own mappings that are wanted. */
void address_set_add_mappings(struct address_set *set, const struct processes *processes,
                              uint32_t process, bool (*wanted)(const struct mapping *mapping));
/* Sorts the ranges and joins those that touch. */
void address_set_settle(struct address_set *set);

/* The index of the first range that ends above `address`, or the number of ranges. */
size_t address_set_seek(const struct address_set *set, uint64_t address);
bool address_set_meets(const struct address_set *set, uint64_t start, uint64_t end);

#endif
