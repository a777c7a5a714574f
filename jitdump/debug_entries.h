/* The entries of a debug record, in the order and with the addresses that were written. */
#ifndef JITDUMP_DEBUG_ENTRIES_H
#define JITDUMP_DEBUG_ENTRIES_H

#include "jitdump/record.h"
#include "jitdump/v8_names.h"

#define UNKNOWN_FILE "<unknown>"

struct debug_entry {
    uint64_t address;
    int32_t line;
    int32_t column;
    const char *file;  /* never garbage; lives as long as the dump */
    bool file_is_lost; /* `file` is at best the end of its name */
};

typedef ARRAY(struct debug_entry) debug_entries;

/* 0 for an entry without a line. */
static inline uint64_t debug_entry_position(const struct debug_entry *entry)
{
    return entry->line > 0 ? v8_position((uint32_t)entry->line, (uint32_t)entry->column) : 0;
}

/* Reads one record's entries. The last four fields say what was wrong with them. */
struct debug_reader {
    const struct dump *dump;
    const char *function_name;
    struct cursor rest;
    uint64_t left;
    uint64_t lowest, highest; /* what an entry's address can plausibly be */
    bool by_search;           /* names hold NULs, so entries are found by their addresses */
    bool one_length;          /* of all the names */
    const char *previous_file;
    size_t own_file_end; /* in the function's name, once that has been looked for */

    bool incomplete; /* the record does not hold the entries that it claims */
    bool saw_shorthand;
    bool saw_recovered_name;
    bool saw_lost_name;
};

/* `load` is the function that the record describes, or NULL. */
void debug_reader_begin(struct debug_reader *reader, const struct dump *dump,
                        const struct dump_record *record, const struct dump_load *load);
bool debug_reader_next(struct debug_reader *reader, struct debug_entry *entry);

/* Replaces `entries` with all those of `load`, and leaves `reader` at their end. */
void debug_entries_read(struct debug_reader *reader, const struct dump *dump,
                        const struct dump_load *load, debug_entries *entries);
bool debug_entries_name_several_files(const debug_entries *entries);

#endif
