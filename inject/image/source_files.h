/* Source text from dumps and source maps, as files beside the images, where `perf annotate` can
 * open it. */
#ifndef INJECT_IMAGE_SOURCE_FILES_H
#define INJECT_IMAGE_SOURCE_FILES_H

#include "base/files/output_directory.h"
#include "base/number_map.h"
#include "sourcemap/source_maps.h"

/* Set the first three fields, and the rest to zeros. */
struct source_files {
    const struct output_directory *directory;
    struct source_maps *maps;
    pthread_mutex_t lock;

    struct number_map by_text; /* one more than a number among the paths */
    struct string_set paths;
};

/*
 * Applies the source maps. Then, where the dump or a map holds the text that a line or inlined call
 * names, replaces that name with the path of a file that has the text. Any thread may call it.
 */
bool source_files_provide(struct source_files *files, const struct dump *dump,
                          const struct dump_load *load, struct line_table *lines,
                          struct inline_tree *inlines, struct error *error);
void source_files_free(struct source_files *files);

#endif
