/* The programs and libraries of a process that its paths do not lead us to, as in a container. */
#ifndef RECORD_ATTACH_FOREIGN_FILES_H
#define RECORD_ATTACH_FOREIGN_FILES_H

#include "analysis/build_id.h"
#include "base/buffer.h"
#include "record/attach/running.h"

/* Copies them to perf's build-id cache, so that their names outlast the container. */
void keep_foreign_files(const struct running *process);
/* Copies one there, which is now at `place`, and which a process knows as `path`. */
struct build_id keep_file(const char *place, const char *path);
/*
 * The same for those that are deleted, as after an upgrade, or an agent from an earlier recording.
 * perf cannot tell their build-ids, so this adds them to a table.
 */
void list_deleted_files(const struct running *process, struct buffer *build_ids);

#endif
