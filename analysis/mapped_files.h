/* What a recording's mappings map, each kept once. */
#ifndef ANALYSIS_MAPPED_FILES_H
#define ANALYSIS_MAPPED_FILES_H

#include "base/string_set.h"
#include "perfdata/sideband.h"

/* How the name of an image ends if its functions are a perf map's entries. */
#define MAP_IMAGE_ENDING "-map.so"
/* What an injection calls anonymous memory for which perf must not consult a map. */
#define UNNAMED_CODE_PATH "[unnamed JIT code]"

enum memory_kind {
    MEMORY_ANONYMOUS,
    MEMORY_NAMELESS, /* an inode but no program: memfd, /dev/zero, System V or hugetlbfs */
    MEMORY_FILE,
    MEMORY_IMAGE, /* from an earlier injection */
};

/* Whether code in such memory can only have been generated. */
static inline bool memory_is_generated(enum memory_kind kind)
{
    return kind == MEMORY_ANONYMOUS || kind == MEMORY_NAMELESS;
}

struct mapped_file {
    const char *path; /* equal paths are one pointer */
    struct file_identity identity;
    enum memory_kind kind;
};

/* All zeros is an empty set. */
struct mapped_files {
    ARRAY(struct mapped_file) list;
    struct string_set paths;
    struct table table;
};

/* An index into the list. */
uint32_t mapped_files_add(struct mapped_files *files, const struct mmap_event *event);
void mapped_files_free(struct mapped_files *files);

/* Whether a mapping of `later` may only re-announce the memory of one of `earlier`. */
bool same_memory(const struct mapped_file *earlier, const struct mapped_file *later);

#endif
