/* The source text that a dump holds for code that has no file. */
#ifndef JITDUMP_SOURCE_TEXTS_H
#define JITDUMP_SOURCE_TEXTS_H

#include "jitdump/dump.h"

/* Indexing ends with this. */
void dump_sort_source_texts(struct dump *dump);

/* The last text of that name before the load, or else the first after it. NULL if there is none. */
const struct dump_source_text *
dump_find_source_text(const struct dump *dump, const struct dump_load *load, const char *file);
/* It points into the dump, and has no NUL at its end. */
struct cursor dump_read_source_text(const struct dump *dump, const struct dump_source_text *text);

#endif
