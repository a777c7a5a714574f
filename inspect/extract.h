/* Writes an ELF image for each function of a dump. */
#ifndef INSPECT_EXTRACT_H
#define INSPECT_EXTRACT_H

#include "inspect/function_filter.h"
#include "inspect/listing.h"

struct extracted {
    const struct dump_load *load;
    char *file; /* its name in the directory */
};

/* Set the first four fields, and the rest to zeros. */
struct extraction {
    const struct dump *dump;
    const struct function_filter *filter;
    const char *directory; /* made if need be; images of the same name in it are replaced */
    bool is_64_bit;
    ARRAY(struct extracted) images;
};

/* No image appears until all have been written. A load with no code gets none. */
bool extraction_run(struct extraction *extraction, struct warnings *warnings, struct error *error);
void extraction_list(const struct extraction *extraction, struct listing *listing);
void extraction_free(struct extraction *extraction);

#endif
