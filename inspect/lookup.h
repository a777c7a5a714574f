/* Answers "what was at this address at this time?". */
#ifndef INSPECT_LOOKUP_H
#define INSPECT_LOOKUP_H

#include "inspect/function_filter.h"
#include "inspect/listing.h"

/* Lists, for each process, the code at the filter's address. Returns how many have some. */
size_t lookup_address(const struct dump *dump, const struct function_filter *filter, uint64_t time,
                      struct listing *listing, struct warnings *warnings);

#endif
