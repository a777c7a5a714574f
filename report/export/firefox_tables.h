/* The tables that all threads of a Firefox profile share: functions, frames and stacks. */
#ifndef REPORT_EXPORT_FIREFOX_TABLES_H
#define REPORT_EXPORT_FIREFOX_TABLES_H

#include "base/json.h"
#include "report/source_files.h"

/* The categories are the activities, and then this one, for a thread that waits. */
#define FIREFOX_IDLE ACTIVITY_COUNT

/* The format stores a table as an object of arrays. `i` counts the rows, for `write_cell`. */
#define FIREFOX_COLUMN(json, key, rows, write_cell)                                                \
    do {                                                                                           \
        json_begin_array(json, key);                                                               \
        for (size_t i = 0; i < (rows); i++)                                                        \
            (write_cell);                                                                          \
        json_end_array(json);                                                                      \
    } while (0)

/* End it with json_end_object(). */
void firefox_begin_table(struct json *json, const char *key, size_t rows);

/*
 * Gives each of the profile's stacks its row in the table of stacks. Free the result.
 * Without a shelf, no source text is written.
 */
uint32_t *firefox_write_shared(struct json *json, const struct profile *profile,
                               const struct source_shelf *shelf);

/* The profile's strings keep their numbers, and the names of tiers and modules follow them. */
static inline size_t firefox_tier_string(const struct profile *profile, uint32_t function)
{
    return profile->strings.strings.count + profile->functions.items[function].tier;
}

#endif
