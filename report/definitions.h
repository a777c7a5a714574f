/* What a function's name says of it, and how views name a definition. */
#ifndef REPORT_DEFINITIONS_H
#define REPORT_DEFINITIONS_H

#include "report/profile.h"

/* Fills in the function's definition and tier. `demangled` is its name, whatever views show. */
void define_function(struct profile *profile, struct function *function, const char *demangled,
                     struct entry_line entry);
/* Tells the function's definition of a line that a stack holds. */
void note_sampled_line(struct profile *profile, uint32_t function, const char *file, uint32_t line);

/* Where it is defined, as nearly as that is known; or NO_PLACE. */
static inline uint32_t definition_place(const struct definition *definition)
{
    return definition->first_place != NO_PLACE ? definition->first_place : definition->place;
}

/* "FILE:LINE", with the column where no name tells a line's functions apart; or "". Free it. */
NEVER_NULL char *definition_source(const struct profile *profile,
                                   const struct definition *definition);
/* One name for a group: as logged, or else readable and with the source that it held. Free it. */
NEVER_NULL char *group_label(const struct profile *profile, uint32_t function,
                             enum grouping grouping);

#endif
