/* Packs kernel records into compressed ones, as `perf record -z` does. */
#ifndef PERFDATA_COMPRESSOR_H
#define PERFDATA_COMPRESSOR_H

#include "perfdata/sink.h"

struct compressor;

NEVER_NULL struct compressor *compressor_create(const struct recording *recording,
                                                struct sink *sink);
void compressor_write(struct compressor *compressor, const uint8_t *records, size_t size);
/* Call it before anything else is written to the sink. */
void compressor_flush(struct compressor *compressor);
void compressor_destroy(struct compressor *compressor);

/* The feature that perf needs to read them, for a recording that was never given one. */
void compressor_describe(struct buffer *feature);

#endif
