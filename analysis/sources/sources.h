/* Stage 2: the dumps that a recording names, each found, checked against its process and opened. */
#ifndef ANALYSIS_SOURCES_SOURCES_H
#define ANALYSIS_SOURCES_SOURCES_H

#include "analysis/sources/clock.h"
#include "sourcemap/source_maps.h"

enum source_state {
    SOURCE_MISSING,
    SOURCE_REFUSED, /* a file was found, but cannot be read as a dump */
    SOURCE_STALE,   /* a dump was found, but describes another run */
    SOURCE_USED,
    SOURCE_SHARED,   /* it is the dump of the source `owner` */
    SOURCE_PERF_MAP, /* no dump, but a perf map that is read as one */
};

/* As JSON and messages spell them. */
extern const char *const source_state_names[];

/* One process's claim to one dump. */
struct source {
    enum source_state state;
    uint32_t process;
    uint32_t owner;
    bool is_given;    /* by the user, rather than by a marker */
    const char *path; /* as recorded or given */
    uint64_t inode;   /* 0 if unknown */
    uint64_t marker_time;
    char *refusal; /* why it is refused or stale */
    /* Only when it is used: */
    const struct dump *dump;
    struct dump_times times;
    struct dump_clock clock;
};

struct given_dump {
    uint32_t pid;
    const char *path;
};

struct source_options {
    ARRAY(const char *) directories;
    ARRAY(struct given_dump) given;
    struct dump_options dump;
    enum source_map_use source_maps;
};

/* Why a process's perf map, or a line of it, is not used. It matters only if a name is missed. */
struct map_fault {
    uint32_t process;
    char *message;
};

struct sources {
    ARRAY(struct source) list; /* the perf maps come last */
    ARRAY(struct map_fault) map_faults;
    struct dump_search *search; /* which holds the dumps */
    struct source_maps *maps;   /* of the dumps' scripts */
};

/* Fills the list, through `search`. Fails only if the recording cannot be read. */
bool sources_find(struct sources *sources, struct scan *scan, const struct source_options *options,
                  struct warnings *warnings, struct error *error);
void sources_free(struct sources *sources);

/* The source itself, or the one whose dump it shares. */
static inline const struct source *source_owner(const struct sources *sources,
                                                const struct source *source)
{
    while (source->state == SOURCE_SHARED)
        source = &sources->list.items[source->owner];
    return source;
}

#endif
