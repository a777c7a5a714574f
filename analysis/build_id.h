/* What tells one build of a program, library or kernel from every other. */
#ifndef ANALYSIS_BUILD_ID_H
#define ANALYSIS_BUILD_ID_H

#include <libelf.h>

#include "base/cursor.h"
#include "base/memory.h"
#include "perfdata/layout.h"

#define BUILD_ID_MAX_SIZE 32u

struct build_id {
    uint8_t bytes[BUILD_ID_MAX_SIZE]; /* zeros after `size` */
    size_t size;                      /* 0: there is none */
};

struct build_id_text {
    char digits[2 * BUILD_ID_MAX_SIZE + 1];
};

struct build_id build_id_from(const void *bytes, size_t size);
/* Looks through ELF notes that are aligned to 4 bytes. */
struct build_id build_id_from_notes(struct cursor notes);
struct build_id build_id_from_elf(Elf *elf);
/* Steps through a recording's PERFDATA_FEATURE_BUILD_ID. */
bool build_id_next_recorded(struct cursor *table, const char **path, struct build_id *id);

/* Compares as much as a recording can hold: perf cuts long ids, and old versions pad short ones. */
bool build_id_equal(const struct build_id *a, const struct build_id *b);
struct build_id_text build_id_text(const struct build_id *id);

/* "DIRECTORY/.build-id/ab/cdef...SUFFIX". Free the result. */
NEVER_NULL char *build_id_path(const struct build_id *id, const char *directory,
                               const char *suffix);

#endif
