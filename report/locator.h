/* Turns source frames into a profile's locations, and symbols into its functions. */
#ifndef REPORT_LOCATOR_H
#define REPORT_LOCATOR_H

#include "native/demangle.h"
#include "native/source_frames.h"
#include "report/options.h"
#include "report/profile.h"

/* Fill in the first three fields, and leave the rest zero. */
struct locator {
    struct profile *profile;
    const struct naming_options *options;
    struct warnings *warnings;
    struct demangler demangler;
    struct number_map functions; /* by module and the address of the symbol, plus one */
};

/* The location of the innermost frame. Names must stay where they are as long as the locator. */
uint32_t locator_find(struct locator *locator, uint32_t module, const struct source_frames *frames);
void locator_free(struct locator *locator);

#endif
