/* What surrounds the records: in a file, and in the pipe format. */
#ifndef PERFDATA_CONTAINER_H
#define PERFDATA_CONTAINER_H

#include "perfdata/sink.h"

/* Leaves room for the header, and writes the events. The records come next. */
void container_begin_file(struct sink *sink, const struct recording *recording,
                          struct perfdata_header *header);
/* Writes the features and finishes the sink, then goes back for the header. */
bool container_end_file(struct sink *sink, const struct recording *recording,
                        struct perfdata_header *header);

/* Writes the pipe header, and as records whatever a file keeps outside its records. */
void container_begin_pipe(struct sink *sink, const struct recording *recording,
                          struct warnings *warnings);
/* Writes the entries of a build-id table as records. */
void container_pipe_build_ids(struct sink *sink, struct cursor table);

#endif
