/*
 * Tells which call chains pass through code that has set up no frame, such as system calls, string
 * functions and most optimised leaves. A chain of frame pointers skips the caller of such code.
 */
#ifndef RECORD_FRAMELESS_CODE_H
#define RECORD_FRAMELESS_CODE_H

#include "base/number_map.h"
#include "perfdata/record.h"

#define KEPT_MAPPINGS 512u
#define CALL_SITES 4093u /* a prime; sites that share a counter only add up sooner */

/* All zeros to begin. It keeps the latest mappings of files, of whatever process. */
struct frameless_code {
    struct file_mapping {
        uint64_t start;
        uint64_t size;
        uint64_t file_offset;
        size_t file;
    } mappings[KEPT_MAPPINGS];
    size_t mappings_seen;
    ARRAY(struct code_file *) files;
    struct number_map file_numbers; /* one more than an index */
    struct known_caller {
        uint64_t address;
        size_t mappings_seen; /* it holds until the next */
        bool is_frameless;
    } callers[CALL_SITES];
    uint64_t samples;
    uint32_t by_site[CALL_SITES]; /* by the next address, which called the skipped function */
    uint32_t most_at_one_site;
};

/* Takes each record of a recording whose samples have a call chain. */
void frameless_code_count(struct frameless_code *code, const struct record *record);
void frameless_code_free(struct frameless_code *code);

#endif
