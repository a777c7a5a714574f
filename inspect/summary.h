/* A run's code, added up by function name. Pids, addresses, times and order leave no trace. */
#ifndef INSPECT_SUMMARY_H
#define INSPECT_SUMMARY_H

#include "base/json.h"
#include "base/string_set.h"
#include "inspect/dump_folder.h"
#include "inspect/patterns.h"

struct code_totals {
    uint64_t loads;   /* a function with its parts and patches is one */
    uint64_t bytes;   /* of all those loads */
    uint64_t largest; /* the size of the largest */
    uint64_t with_lines;
    uint64_t with_unwinding;
    uint64_t with_inline_trees;
    /* The dumps that hold those loads, which a baseline does not keep. */
    uint32_t dump_count;
    uint32_t last_dump; /* counted from 1 */
};

/* What to do about names that vary from run to run. `ignore` sees the stripped name. */
struct name_rules {
    struct patterns strip;
    struct patterns ignore;
};

/* All zeros is an empty summary. */
struct summary {
    struct string_set names;
    ARRAY(struct code_totals) functions; /* by the number of the name */
    struct code_totals total;
    bool inlining_unknown; /* as in a baseline of version 1 */
    struct buffer scratch;
};

void summary_add(struct summary *summary, const struct name_rules *rules, const char *name,
                 const struct code_totals *totals);

/* A load is a repeat if the same name and bytes were already at its address. */
enum counting {
    COUNT_REPEATS,
    MERGE_REPEATS,
    AS_IN_VERSION_1, /* of a baseline: repeats count, and so do V8's misplaced lines */
};

/* Lines, unwinding data and inline trees count only if usable; `warnings` says why they were not.
 */
void summary_add_run(struct summary *summary, const struct name_rules *rules,
                     const struct run_dumps *run, enum counting counting,
                     struct warnings *warnings);
void summary_free(struct summary *summary);

/* Adds the fields of some totals from `summary` to the object that is open. */
void json_code_totals(struct json *json, const struct summary *summary,
                      const struct code_totals *totals);

#endif
