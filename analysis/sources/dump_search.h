/* Finds the files that could be a source's dump, and opens each at most once. */
#ifndef ANALYSIS_SOURCES_DUMP_SEARCH_H
#define ANALYSIS_SOURCES_DUMP_SEARCH_H

#include "analysis/address_set.h"
#include "analysis/sources/sources.h"

struct candidate {
    char *path;
    struct dump *dump; /* NULL if it was refused */
    char *refusal;
    struct dump_times times;
    struct address_set code; /* for dump_explains() */
    bool is_in_named_directory;
    bool was_read;     /* so that a refusal is about its contents */
    uint32_t taken_by; /* a source, or NO_INDEX */
};

/* In order of preference. */
struct candidates {
    ARRAY(struct candidate *) list;
};

NEVER_NULL struct dump_search *dump_search_create(const struct recording *recording,
                                                  const struct source_options *options);
/* Closes the dumps that no source took. */
void dump_search_close_unused(struct dump_search *search);
void dump_search_destroy(struct dump_search *search);

/* Replaces `found`. Only a `deep` search looks through subdirectories, which may take long. */
void dump_search_find(struct dump_search *search, const struct source *source, uint32_t pid,
                      bool deep, struct candidates *found);

/* Such as "8 levels", if a deep search left subdirectories out; else NULL. */
const char *dump_search_limit_met(const struct dump_search *search);

/* Whether the file at `path` is one of the candidates, used or not. */
bool dump_search_has_seen(const struct dump_search *search, const char *path);

#endif
