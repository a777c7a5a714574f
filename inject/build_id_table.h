/* The entries to add to a recording's build-id table. */
#ifndef INJECT_BUILD_ID_TABLE_H
#define INJECT_BUILD_ID_TABLE_H

#include "inject/image_store.h"
#include "inject/selection.h"

void build_id_table_add_images(struct buffer *table, const struct plan *plan,
                               const struct image_store *store);
/* Adds the mapped programs and libraries that it lacks: those sampled, or all if that is NULL. */
void build_id_table_add_files(struct buffer *table, const struct scan *scan,
                              const bool *file_is_sampled);

#endif
