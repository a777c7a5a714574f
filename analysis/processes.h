/*
 * The address spaces of a recording, and what the kernel said was mapped in them. A fork or an
 * exec starts a new process here, so one pid may have several.
 */
#ifndef ANALYSIS_PROCESSES_H
#define ANALYSIS_PROCESSES_H

#include "analysis/mapped_files.h"
#include "base/number_map.h"
#include "base/span_index.h"

/* Later than any time in a recording, with room to add to it. */
#define END_OF_TIME (UINT64_MAX - 4)

/* A look-up may visit every ancestor, so a longer chain of forks with no exec is cut. */
#define MAX_GENERATIONS 256u

struct mapping {
    struct span span;
    uint64_t file_offset;
    uint64_t process; /* the pid, until processes_finish() */
    uint32_t file;
    uint32_t flags;
    uint8_t protection;
    uint8_t kind; /* the file's enum memory_kind */
};

struct process {
    uint32_t pid;
    uint32_t parent;     /* that it was forked from, which comes earlier in the list; or NO_INDEX */
    uint32_t generation; /* how many ancestors it has */
    uint32_t last_child; /* or NO_INDEX, as is the next */
    uint32_t older_sibling;
    uint64_t birth;      /* 0 if it ran before the recording began */
    uint64_t end;        /* when its pid passed to the next process, or UINT64_MAX */
    uint64_t exit;       /* of its main thread, or UINT64_MAX */
    const char *command; /* "" if unknown */
    size_t first_mapping;
    size_t mapping_count;
    ARRAY(uint64_t) forks; /* the births of its children */
    struct span_index mapped;
    struct span_index mapped_files; /* without anonymous memory */
};

enum change_kind {
    CHANGE_FORK,
    CHANGE_EXEC,
    CHANGE_NAME,
    CHANGE_EXIT,
};

struct process_change {
    uint64_t time;
    enum change_kind kind;
    uint32_t pid;
    uint32_t parent_pid;
    const char *command;
};

/* All zeros is an empty set. Add to it in any order, and finish it before asking anything. */
struct processes {
    ARRAY(struct process) list;     /* by birth */
    ARRAY(struct mapping) mappings; /* by process, then time */
    struct mapped_files files;
    ARRAY(uint32_t) cut_off; /* the pids that lost their parent to MAX_GENERATIONS */

    struct number_map pids;
    ARRAY(struct process_change) changes;
    struct string_set commands;
    /* Three columns, sorted by pid and then birth. */
    uint64_t *life_pids;
    uint64_t *life_births;
    uint32_t *life_processes;
};

void processes_add_pid(struct processes *processes, uint32_t pid);
void processes_add_change(struct processes *processes, struct process_change change);
/* Returns the mapped file's index. */
uint32_t processes_add_mapping(struct processes *processes, const struct mmap_event *event,
                               uint64_t time);
void processes_finish(struct processes *processes);
void processes_free(struct processes *processes);

/* An index into the list, or NO_INDEX if the recording never mentions the pid. */
uint32_t processes_find(const struct processes *processes, uint32_t pid, uint64_t time);
/* The same, but quick when the answer is `last`, which may be NO_INDEX. */
static inline uint32_t processes_find_again(const struct processes *processes, uint32_t last,
                                            uint32_t pid, uint64_t time)
{
    const struct process *process = last == NO_INDEX ? NULL : &processes->list.items[last];
    return process && process->pid == pid && process->birth <= time && time < process->end
               ? last
               : processes_find(processes, pid, time);
}

bool processes_descends(const struct processes *processes, uint32_t process, uint32_t ancestor);

struct family {
    ARRAY(uint32_t) members;
};

/* A process and its descendants, by birth. Free `members.items` when done. */
struct family processes_family(const struct processes *processes, uint32_t process);

/* The mapping that covered an address at a time, or NULL. `bounds` may be NULL. */
const struct mapping *processes_mapping_at(const struct processes *processes, uint32_t process,
                                           uint64_t address, uint64_t time,
                                           struct span_bounds *bounds);

/* Both take NULL. */
bool mapping_holds_code(const struct processes *processes, const struct mapping *mapping);
bool mapping_holds_generated_code(const struct processes *processes, const struct mapping *mapping);

/* Whether it maps an image that an injection made of a perf map. */
bool mapping_shows_map_entry(const struct processes *processes, const struct mapping *mapping);

static inline const struct mapped_file *mapping_file(const struct processes *processes,
                                                     const struct mapping *mapping)
{
    return &processes->files.list.items[mapping->file];
}

#endif
