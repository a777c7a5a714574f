/* How to find the caller from each address in a recording. Any thread may ask. */
#ifndef UNWIND_SITES_H
#define UNWIND_SITES_H

#include <pthread.h>

#include "analysis/analysis.h"
#include "native/binaries.h"
#include "unwind/unwind.h"

/* One byte of one piece of code, wherever and whenever that was mapped. */
struct site {
    enum content content;
    bool has_no_frame_pointer;
    bool is_interpreter;       /* so that its frame may have a stand-in */
    bool is_in_v8_interpreter; /* likewise */
    bool ends_call;
    bool replaces_frame;
    bool skips_caller; /* in a chain of frame pointers, as far as tables or a prologue say */
    const struct unwind_rule *rule;  /* from the tables, or NULL */
    const struct unwind_rule *guess; /* without those, perhaps from the prologue */
    struct cursor code;              /* up to here, from the start of the function or of its file */
    struct binary *binary;           /* with the offset in it; NULL for code from a dump */
    uint64_t offset;
    _Atomic int8_t is_base; /* negative until sites_is_base() is asked */
};

/* It must not move. */
struct sites {
    const struct analysis *analysis;
    struct warnings *warnings;
    struct binaries binaries; /* for others to use too, while no other thread asks here */
    uint16_t machine;         /* of the recorded kernel */
    bool *runs_program;       /* by process: the recording shows the native code that it began in */

    pthread_mutex_t lock;
    ARRAY(struct site *) list;
    struct number_map index;
    struct unwind_rules rules;
    struct frame_reader *frame_reader;
    struct number_map unwound_loads;
};

/* The arguments must outlive it. */
void sites_init(struct sites *sites, const struct analysis *analysis,
                const struct naming_options *naming, struct warnings *warnings);
void sites_free(struct sites *sites);

/* The site lasts as long as `sites`, and is the answer for the times in `bounds`. */
NEVER_NULL struct site *sites_find(struct sites *sites, const struct stack_frame *frame,
                                   uint64_t time, struct span_bounds *bounds);
/* Whether a stack that ends here is whole. */
bool sites_is_base(struct sites *sites, struct site *site);

#endif
