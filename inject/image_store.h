/* Stage 4: the directory of one run's images. No later run touches it. */
#ifndef INJECT_IMAGE_STORE_H
#define INJECT_IMAGE_STORE_H

#include "analysis/analysis.h"
#include "base/files/output_directory.h"
#include "inject/plan.h"

struct image_store {
    char *parent;
    bool parent_was_named; /* by the user */
    bool will_sync; /* may be set before the writing, which makes image_store_sync() quicker */
    bool syncs_singly;
    struct output_directory directory;
    char *recorded_path; /* how the recording spells it; NULL until there are images */
};

/* `parent` may be NULL. Makes nothing on disk. */
void image_store_begin(struct image_store *store, const char *parent, const char *output);
bool image_store_write(struct image_store *store, struct plan *plan, struct analysis *analysis,
                       struct error *error);
/* Adds the list of compilations, if there are images and it is within its limits. */
bool image_store_list_compilations(const struct image_store *store, const struct analysis *analysis,
                                   struct error *error);
bool image_store_sync(const struct image_store *store, struct error *error);
void image_store_keep(struct image_store *store);
/* Always call this last. It removes the images unless they were kept. */
void image_store_close(struct image_store *store);

/* Valid until the buffer's next use. */
const char *image_store_path(const struct image_store *store, const struct planned_image *image,
                             struct buffer *buffer);
/* Puts the images in perf's build-id cache. A failure is only a warning. */
void image_store_fill_cache(const struct image_store *store, const struct plan *plan,
                            struct warnings *warnings);

#endif
