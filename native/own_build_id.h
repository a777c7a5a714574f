/*
 * Build-ids that we make up. perf takes names from any file at the recorded path unless a build-id
 * tells it otherwise, so a file that has none is given one, which only our copy of it carries.
 */
#ifndef NATIVE_OWN_BUILD_ID_H
#define NATIVE_OWN_BUILD_ID_H

#include <sys/stat.h>

#include "analysis/build_id.h"

/* It lasts until the file is changed, replaced or moved. */
struct build_id own_build_id_of(const struct stat *file);
/* One that no file has, for a build that is gone. */
struct build_id own_build_id_for_lost(void);
bool build_id_is_own(const struct build_id *id);

/* Adds a section with the id to the ELF file, and moves none of its code. */
bool own_build_id_add(int fd, const struct build_id *id);

#endif
