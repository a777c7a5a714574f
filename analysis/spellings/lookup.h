/* Reads names by the spellings in the table of runtimes. */
#ifndef ANALYSIS_SPELLINGS_LOOKUP_H
#define ANALYSIS_SPELLINGS_LOOKUP_H

#include "analysis/spellings/spelling.h"

/* `present` has a bit for each row of the table of runtimes whose files a recording maps. */
struct reading spelling_read_generated(uint32_t present, const char *logged,
                                       struct entry_line entry);
/* `symbol` is demangled, or NULL. */
struct reading spelling_read_native(uint32_t present, const char *path, const char *symbol,
                                    struct entry_line entry);
bool spelling_needs_entry(const char *name);
/* Whether a native file may hold functions of the user's. */
bool spelling_reads_native(uint32_t present);
/* CATEGORY_UNKNOWN for a thread that may do anything. */
enum category spelling_of_thread(uint32_t present, const char *name, const char *state);

#endif
