/*
 * Writes a recording again, with records added and left out. The rest passes through byte for
 * byte. The result is in the pipe format if the input was, or if the output cannot seek.
 */
#ifndef PERFDATA_REWRITER_H
#define PERFDATA_REWRITER_H

#include "base/files/output.h"
#include "perfdata/compressor.h"

struct rewriter {
    struct recording *recording;
    struct sink sink;
    struct compressor *compressor;
    bool is_pipe_format;
    struct perfdata_header header;
    uint64_t position; /* how far the input has been dealt with */
    size_t traces_passed;
    struct buffer trace_index;
};

/*
 * Changes the recording's features into the output's. `build_ids` holds further entries for the
 * build-id table. A failure in any of these calls is reported by rewriter_finish().
 */
void rewriter_begin(struct rewriter *rewriter, struct recording *recording,
                    const struct output *output, const struct buffer *build_ids,
                    struct warnings *warnings, struct error *error);
/* Does nothing if the input has been dealt with that far. */
void rewriter_copy_until(struct rewriter *rewriter, uint64_t position);
void rewriter_skip(struct rewriter *rewriter, uint64_t size);
/* Writes whole kernel records, and empties the buffer. */
void rewriter_insert(struct rewriter *rewriter, struct buffer *records);
/* Copies what is left. */
bool rewriter_finish(struct rewriter *rewriter);

#endif
