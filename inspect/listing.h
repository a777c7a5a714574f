/* Rows of named fields, printed as JSON objects or as lines of "key=value". */
#ifndef INSPECT_LISTING_H
#define INSPECT_LISTING_H

#include <stddef.h>

#include "base/json.h"

struct listing {
    FILE *out;
    struct json *json; /* NULL for text */
    unsigned depth;
    bool line_open;
};

/* A list holds rows, and a row holds fields and then, perhaps, further lists. */
void listing_begin_list(struct listing *listing, const char *key);
void listing_end_list(struct listing *listing);
/* `key` is NULL inside a list. Text starts the row's line with `label`. */
void listing_begin_row(struct listing *listing, const char *key, const char *label);
void listing_end_row(struct listing *listing);

void listing_unsigned(struct listing *listing, const char *key, uint64_t value);
void listing_signed(struct listing *listing, const char *key, int64_t value);
void listing_address(struct listing *listing, const char *key, uint64_t value);
/* Text leaves out a NULL string, and quotes nothing: put one that may hold spaces last. */
void listing_string(struct listing *listing, const char *key, const char *text);
void listing_bytes(struct listing *listing, const char *key, const uint8_t *bytes, size_t size);

#endif
