/* Judges a seccomp filter that the program is about to install. */
#ifndef LIBJITSAMPLER_PRELOAD_FILTERS_H
#define LIBJITSAMPLER_PRELOAD_FILTERS_H

#include <stdbool.h>
#include <stdint.h>

/* The kernel's layouts. Its headers are not there for every C library. */
struct filter_step {
    uint16_t code;
    uint8_t if_true, if_false;
    uint32_t operand;
};

struct filter {
    unsigned short count;
    const struct filter_step *steps;
};

/* Whether it only makes some calls fail, and none that the sampler cannot do without. */
bool filter_is_mild(const struct filter *filter);

#endif
