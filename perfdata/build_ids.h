/* The entries of a recording's build-id table, which the pipe format carries as records. */
#ifndef PERFDATA_BUILD_IDS_H
#define PERFDATA_BUILD_IDS_H

#include "perfdata/walk.h"

struct build_id_entry {
    const uint8_t *id;
    size_t size; /* at most PERFDATA_BUILD_ID_SIZE */
    const char *path;
};

/* Step through the table with record_frame(). False if the entry is too short. */
bool build_id_entry_parse(const struct record *record, struct build_id_entry *entry);
void build_id_entry_append(struct buffer *table, const struct build_id_entry *entry);

#endif
