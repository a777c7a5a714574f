/* A few address ranges that hold all of a process's generated code, to pass over the rest fast. */
#ifndef ANALYSIS_ADDRESS_FILTER_H
#define ANALYSIS_ADDRESS_FILTER_H

#include "base/cursor.h"

#define FILTER_RANGES 4u

/* Ascending and apart; unused ranges are empty. All zeros is a filter that passes nothing. */
struct address_filter {
    uint64_t starts[FILTER_RANGES];
    uint64_t sizes[FILTER_RANGES];
    size_t count;
};

void address_filter_add(struct address_filter *filter, uint64_t start, uint64_t end);
void address_filter_merge(struct address_filter *filter, const struct address_filter *other);

static inline bool address_filter_passes(const struct address_filter *filter, uint64_t address)
{
    bool passes = false;
    for (size_t i = 0; i < FILTER_RANGES; i++)
        passes |= address - filter->starts[i] < filter->sizes[i];
    return passes;
}

/* Up to where all addresses from this one on pass. */
uint64_t address_filter_end(const struct address_filter *filter, uint64_t address);

/*
 * ANDs each of `count` 64-bit words, in the host's order, with `mask`, and stores those that pass
 * in `hits`, which has room for all. Returns how many did.
 */
typedef size_t word_filter(const struct address_filter *filter, const uint8_t *words, size_t count,
                           uint64_t mask, uint64_t *hits);

word_filter filter_words_scalar;
/* The version for this CPU's vector instructions, or NULL if there is none. */
word_filter *filter_words_vector(void);

#endif
