/* Turns source frames into a profile's locations, and symbols into its functions. */
#ifndef REPORT_LOCATOR_H
#define REPORT_LOCATOR_H

#include "native/demangle.h"
#include "native/source_frames.h"
#include "report/options.h"
#include "report/profile.h"

/* Fill in the first four fields, and leave the rest zero. */
struct locator {
    struct profile *profile;
    const struct naming_options *options;
    const struct profile_needs *needs;
    struct warnings *warnings;
    struct demangler demangler;
    struct number_map functions; /* by module and the address of the symbol, plus one */
    ARRAY(uint32_t) generated;   /* the same for generated code, by the symbol's string */
    struct number_map files;     /* the string of a file's name, by its address, plus one */
};

/* What holds an address. */
struct holder {
    uint32_t module;
    bool is_stand_in; /* for a function that an interpreter runs */
    uint32_t code;    /* as in a location */
    uint32_t offset;
};

/* The location of the innermost frame. Names and files must stay as they are meanwhile. */
uint32_t locator_find(struct locator *locator, struct holder holder,
                      const struct source_frames *frames);
/* `symbol` is such a name, or NULL. */
uint32_t locator_function(struct locator *locator, uint32_t module, const char *symbol);
/* The same for a name that need not last, and is seldom asked for twice. */
uint32_t locator_unsampled_function(struct locator *locator, uint32_t module, const char *symbol);
void locator_free(struct locator *locator);

#endif
