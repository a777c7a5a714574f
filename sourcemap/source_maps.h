/* Gives V8's code the names, files and lines of the sources that its scripts were built from. */
#ifndef SOURCEMAP_SOURCE_MAPS_H
#define SOURCEMAP_SOURCE_MAPS_H

#include "jitdump/lines.h"

enum source_map_use {
    SOURCE_MAPS_READ,
    SOURCE_MAPS_KEEP, /* and copy what is read to the dump's folder, for later readers */
    SOURCE_MAPS_IGNORE,
};

/* Each map is read when it is first needed. Any thread may use them. */
NEVER_NULL struct source_maps *source_maps_create(enum source_map_use use, unsigned input_flags,
                                                  struct warnings *warnings);
void source_maps_destroy(struct source_maps *maps);

/* For a name from that dump. The result is spelled as V8 would, and lives as long as the dump. */
const char *source_maps_name(struct source_maps *maps, const struct dump *dump, const char *name);
/* The same, but a script that nothing has needed yet is not read, and its names stay. */
const char *source_maps_known_name(struct source_maps *maps, const struct dump *dump,
                                   const char *name);
/* Rewrites what dump_read_source() gave. `lines` may be NULL. False if no line had a map. */
bool source_maps_apply(struct source_maps *maps, const struct dump *dump, struct line_table *lines,
                       struct inline_tree *inlines);

/* The text that a map holds for a file that those two gave, unless the disk has the same. */
bool source_maps_text(struct source_maps *maps, const char *file, struct cursor *text);

#endif
