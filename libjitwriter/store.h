/* A dump being written: takes groups of records, and is a valid file at every moment. */
#ifndef LIBJITWRITER_STORE_H
#define LIBJITWRITER_STORE_H

#include "libjitwriter/system.h"

struct jitw_store {
    struct jitw_file file;
    uint64_t size;     /* of the header and the finished records */
    uint64_t end;      /* of the file: past `size` is free space, or a failed write's remains */
    uint64_t max_size; /* UINT64_MAX if there is no cap */

    /* Mapped mode. If there is a window, it covers the file from `window_offset` to `end`. */
    bool mapped;
    uint8_t *window;
    uint64_t window_offset;
    uint64_t map_from; /* after a failure, no new window is tried before this size */

    uint64_t limit; /* the process's file size limit, as last read */
};

/* What a store is to be like. */
struct jitw_store_options {
    uint64_t max_size;
    bool mapped;
};

/* Failure leaves nothing behind, and no message: *action is what could not be done. */
JITW_INTERNAL int jitw_store_open(struct jitw_store *store, const char *directory,
                                  const struct jitw_store_options *options,
                                  struct jitw_span preamble, const char **action);
JITW_INTERNAL void jitw_store_describe_open(int error, const char *directory, const char *action);

/* Adds `records` and then `code`, which ends the last of them: all or nothing. */
JITW_INTERNAL int jitw_store_add(struct jitw_store *store, struct jitw_span records,
                                 struct jitw_span code);

/* Adds the close record, and closes the store whether or not that worked. */
JITW_INTERNAL int jitw_store_close(struct jitw_store *store, uint64_t time);

/* Unmaps the window, and leaves the file as it is. */
JITW_INTERNAL void jitw_store_drop_window(struct jitw_store *store);

#endif
