/* Loads that are one function: its further ranges, and the patches of each. */
#ifndef JITDUMP_KINSHIP_H
#define JITDUMP_KINSHIP_H

#include "jitdump/dump.h"

static inline struct dump_kinship dump_kinship_of(const struct dump *dump,
                                                  const struct dump_load *load)
{
    uint32_t number = (uint32_t)(load - dump->loads.items);
    return dump->kinships.count ? dump->kinships.items[number]
                                : (struct dump_kinship){.function = number, .namer = number};
}

/* Whether the load stands for a compilation, unlike a part or a patch. */
static inline bool dump_starts_function(const struct dump *dump, const struct dump_load *load)
{
    return &dump->loads.items[dump_kinship_of(dump, load).function] == load;
}

/* The last name that the load's function was given. */
static inline const char *dump_function_name(const struct dump *dump, const struct dump_load *load)
{
    const struct dump_load *first = &dump->loads.items[dump_kinship_of(dump, load).function];
    return dump_load_name(dump, &dump->loads.items[dump_kinship_of(dump, first).namer]);
}

/* For a sample in the load: its own name, but a part has that of its function. */
static inline const char *dump_frame_name(const struct dump *dump, const struct dump_load *load)
{
    return dump_kinship_of(dump, load).is_part ? dump_function_name(dump, load)
                                               : dump_load_name(dump, load);
}

#endif
