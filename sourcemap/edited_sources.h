/* Sources that were edited, and not built again, before their script ran. */
#ifndef SOURCEMAP_EDITED_SOURCES_H
#define SOURCEMAP_EDITED_SOURCES_H

#include "sourcemap/script.h"

/* Takes from the map each source whose tokens moved before `loaded`, unless it holds the text. */
void drop_edited_sources(struct script *script, uint64_t loaded, struct warnings *warnings);

#endif
