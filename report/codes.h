/* Copies machine code into a profile, from dumps, images and native files. */
#ifndef REPORT_CODES_H
#define REPORT_CODES_H

#include "analysis/timeline.h"
#include "native/binary.h"
#include "report/profile.h"

/* Fill in the first two fields, and leave the rest zero. */
struct codes {
    struct profile *profile;
    const struct timeline *timeline;
    struct number_map index; /* by what holds the code, and its start there; plus one */
};

/* Each gives the code at `address`, or NO_INDEX, and the offset in it. The caller sets its
 * function. */
uint32_t codes_find_logged(struct codes *codes, const struct placement *placement, uint64_t address,
                           uint32_t *offset);
uint32_t codes_find_mapped(struct codes *codes, struct binary *binary,
                           const struct mapping *mapping, uint64_t address, uint32_t *offset);
void codes_free(struct codes *codes);

#endif
