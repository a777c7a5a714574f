/* Gives each distinct string a number, from 0 up, and keeps a copy of it. */
#ifndef BASE_STRING_SET_H
#define BASE_STRING_SET_H

#include "base/array.h"
#include "base/table.h"

/* All zeros is an empty set. */
struct string_set {
    ARRAY(char *) strings; /* by number */
    struct table table;
    struct string_block *newest; /* of those that hold the copies */
};

uint32_t string_set_add(struct string_set *set, const char *text);
/* Adds it, and returns the set's own copy. */
NEVER_NULL const char *string_set_keep(struct string_set *set, const char *text);
/* NO_INDEX if it was never added. */
uint32_t string_set_find(const struct string_set *set, const char *text);
/* In a large set, calling this a little before either of those hides their wait for memory. */
void string_set_prefetch(const struct string_set *set, const char *text);
void string_set_free(struct string_set *set);

#endif
