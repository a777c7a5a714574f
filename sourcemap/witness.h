/* What a V8 dump shows of its scripts: when each was loaded, and where its functions are. */
#ifndef SOURCEMAP_WITNESS_H
#define SOURCEMAP_WITNESS_H

#include "jitdump/dump.h"
#include "sourcemap/code.h"

/* Set `dump`, and the rest to zeros. The dump is read when it is first needed. */
struct witness {
    const struct dump *dump;
    struct string_set files;                      /* as logged */
    ARRAY(ARRAY(const struct dump_load *)) loads; /* by the number of the file */
    bool has_read, has_seen_tsx;
};

/* In nanoseconds since 1970. */
uint64_t witness_load_time(struct witness *witness, const char *file);
bool witness_has_seen_tsx(struct witness *witness);
/* Whether the code can be what ran. `shift` is for position_in_code(). */
bool witness_confirms(struct witness *witness, const char *file, const struct code *code,
                      uint32_t *shift);
void witness_free(struct witness *witness);

/* V8 counts a byte order mark as a column, unless the loader took it off. */
uint64_t position_in_code(uint64_t logged, uint32_t shift);

#endif
