/* Finds the very file that a process had mapped, and its debug files. Never uses the network. */
#ifndef NATIVE_FILE_SEARCH_H
#define NATIVE_FILE_SEARCH_H

#include "analysis/scan.h"
#include "native/elf_file.h"
#include "native/options.h"

struct file_search {
    const struct scan *scan;
    const struct naming_options *options;
    struct warnings *warnings;
    struct recorded_path *paths; /* by their numbers among the mapped files' paths */
};

void file_search_init(struct file_search *search, const struct scan *scan,
                      const struct naming_options *options, struct warnings *warnings);
void file_search_free(struct file_search *search);

/* `pid` is a process that mapped it. Gives a warning when it fails. */
bool file_search_mapped(const struct file_search *search, const struct mapped_file *mapped,
                        uint32_t pid, struct elf_file *found);
/* The separate debug file of `binary`, which was mapped from `path`. */
bool file_search_debug(const struct file_search *search, const struct elf_file *binary,
                       const char *path, struct elf_file *found);
/* The file into which dwz moved what several debug files share, as `holder` names it. */
bool file_search_shared_debug(const struct file_search *search, const struct elf_file *holder,
                              const struct build_id *id, const char *path, struct elf_file *found);

#endif
