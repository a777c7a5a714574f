/*
 * A dump, indexed in place: the file stays mapped, and the index holds only offsets into it.
 * Damage is stepped over and quirks are repaired, each with a warning. Once open, a dump may be
 * read from several threads.
 */
#ifndef JITDUMP_DUMP_H
#define JITDUMP_DUMP_H

#include <pthread.h>

#include "base/cursor.h"
#include "base/files/input.h"
#include "base/string_set.h"
#include "base/warnings.h"
#include "jitdump/layout.h"

struct dump_load {
    uint64_t offset; /* of its record */
    uint64_t time;   /* as written: see JITDUMP_FLAG_COUNTER_TIME */
    uint64_t address;
    uint32_t size; /* may be 0; address + size does not wrap */
    uint32_t pid;
    /* The offsets of the records that describe it, or 0. */
    uint64_t debug_offset;
    uint64_t unwind_offset; /* only for the first load after that record */
    uint64_t inline_offset;
};

struct dump_move {
    uint64_t offset;
    uint64_t time;
    uint64_t old_address;
    uint64_t new_address;
    uint32_t size;
    uint32_t pid;
    uint32_t load; /* an index into the loads, or NO_INDEX if this dump does not have it */
};

/* From then on, a load's code is no longer where it last lay. */
struct dump_removal {
    uint64_t offset;
    uint64_t time;
    uint64_t address;
    uint32_t load;
};

/* From then on, these bytes hold code that was not logged, or whose load was lost. */
struct dump_gap {
    uint64_t offset; /* UINT64_MAX for a range of the producer record, which follows all else */
    uint64_t time;
    uint64_t address;
    uint64_t size;
    uint32_t pid;
};

typedef ARRAY(struct dump_gap) dump_gaps;

/* What a load is to its function. Both numbers are indexes into the loads. */
struct dump_kinship {
    uint32_t function; /* the function's first load */
    uint32_t namer;    /* only in that load: its last patch, or itself */
    bool is_part;
    bool is_patched; /* a later load describes this code */
};

/* An object record, and the loads of its functions. */
struct dump_object {
    uint64_t offset;
    uint32_t first_load;
    uint32_t load_count;
};

struct dump_source_text {
    uint64_t offset;
    const char *name;
};

struct copied_load {
    uint32_t name_start;
    uint32_t thread;
};

#define LINE_BIAS_DETECT (-1)
#define V8_HEADER_PAD 0xdeadbeefu

struct dump_options {
    unsigned input_flags; /* enum input_flag */
    int64_t line_bias;    /* what to subtract from line addresses, or LINE_BIAS_DETECT */
    uint64_t kept_bytes;  /* a dump of up to this size drops none of its pages */
};

/* What the readers of an open dump add to it. */
struct dump_shared {
    pthread_mutex_t strings_lock, v8_lock, objects_lock;
    struct string_set strings;
    struct v8_functions *v8_functions;
    struct object_dwarf **objects; /* one for each, NULL until it is read */
};

struct dump {
    char *path;
    struct stat status;
    const uint8_t *bytes; /* after decompression */
    uint64_t size;
    bool swap;
    bool keeps_pages;
    struct jitdump_header header;  /* in the host's order */
    ARRAY(struct dump_load) loads; /* in file order, as are the moves */
    ARRAY(struct dump_move) moves;
    ARRAY(struct dump_removal) removals; /* at most one for each load */
    dump_gaps gaps;                      /* by offset */
    ARRAY(struct dump_kinship) kinships; /* one for each load, or none in a dump without links */
    ARRAY(struct dump_object) objects;
    ARRAY(struct dump_source_text) source_texts; /* by name, then offset */
    ARRAY(uint64_t) entry_count_offsets;         /* of those extension records */
    const char *producer;                        /* the name in its PRODUCER record, or NULL */
    uint64_t line_bias;
    struct warnings warnings; /* what indexing found */
    char *names; /* NULL unless it stands for a perf map: then the loads' offsets point in here */
    /* V8's names are read in several passes, and lie far apart. These are the first loads'. */
    ARRAY(char) copied_names;
    ARRAY(struct copied_load) copied_loads;
    struct dump_shared *shared;
};

/* Takes gzip too. Returns NULL if the file is no dump at all, or is past a limit. */
struct dump *dump_open(const char *path, const struct dump_options *options, struct error *error);
void dump_close(struct dump *dump);

/* The same for a file that is open already, and stays open. */
struct dump *dump_open_input(const struct input *input, const char *name,
                             const struct dump_options *options, struct error *error);

/* Fails if the file has since been cut or written anew. It may grow, or lose free space. */
bool dump_check_unchanged(const struct dump *dump, struct error *error);

/* Whether V8 (Node, Deno, Chromium) wrote it. */
static inline bool dump_is_from_v8(const struct dump *dump)
{
    return dump->header.pad == V8_HEADER_PAD;
}

/* What its header says of its times. The second gives "ticks" or "nanoseconds". */
static inline bool dump_counts_ticks(const struct dump *dump)
{
    return dump->header.flags & JITDUMP_FLAG_COUNTER_TIME;
}
const char *dump_time_unit(const struct dump *dump);

/* A copy that lives as long as the dump. Any thread may ask for one. */
const char *dump_keep_string(const struct dump *dump, const char *text, size_t length);

/* Lets the system drop the pages read so far. Pointers into the dump stay valid. */
void dump_release_pages(const struct dump *dump);
/* For a pass over all the loads: call it with each, and it now and then drops the pages passed. */
void dump_release_passed(const struct dump *dump, const struct dump_load *load);

static inline bool dump_is_perf_map(const struct dump *dump)
{
    return dump->names;
}

static inline bool is_stand_in_address(uint64_t address)
{
    return address - JITDUMP_STAND_IN_BASE < JITDUMP_STAND_IN_BASE;
}

/* Such a load holds no code, and lies in no memory. */
static inline bool dump_load_is_stand_in(const struct dump_load *load)
{
    return is_stand_in_address(load->address) && load->size == JITDUMP_STAND_IN_SIZE;
}

/* Hides the wait for memory before a load's code and lines are read. */
void dump_prefetch_load(const struct dump *dump, const struct dump_load *load);

/* The name is as written, and may not be plain text. */
const char *dump_load_name(const struct dump *dump, const struct dump_load *load);
const uint8_t *dump_load_code(const struct dump *dump, const struct dump_load *load);
uint32_t dump_load_thread(const struct dump *dump, const struct dump_load *load);
uint64_t dump_load_code_index(const struct dump *dump, const struct dump_load *load);

#endif
