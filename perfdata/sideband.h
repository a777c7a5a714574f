/* The records that describe processes rather than sample them: read, and made. */
#ifndef PERFDATA_SIDEBAND_H
#define PERFDATA_SIDEBAND_H

#include "perfdata/walk.h"

#define MMAP_MAX_PATH_LENGTH 4095u

/* What tells one file from another: its device and inode, or else its build-id. */
struct file_identity {
    uint32_t major;
    uint32_t minor;
    uint64_t inode; /* 0 if unknown */
    uint64_t generation;
    uint8_t build_id[PERFDATA_BUILD_ID_SIZE];
    uint8_t build_id_size;
};

struct mmap_event {
    uint32_t pid;
    uint32_t tid;
    uint64_t start;
    uint64_t size;
    uint64_t file_offset;
    struct file_identity identity;
    uint32_t protection;
    uint32_t flags;
    const char *path;
};

struct comm_event {
    uint32_t pid;
    uint32_t tid;
    bool is_exec;
    const char *name;
};

struct task_event {
    uint32_t pid;
    uint32_t parent_pid;
    uint32_t tid;
    uint32_t parent_tid;
};

/* Turns CPU counter ticks into the recording's time. All zeros: there is no conversion. */
struct time_conversion {
    uint64_t shift;
    uint64_t multiplier;
    uint64_t zero;
    uint64_t cycles;
    uint64_t mask;
};

/* Each is false if the record is too short. Strings point into the record. */
bool mmap_event_parse(const struct record *record, struct mmap_event *event);
bool comm_event_parse(const struct record *record, struct comm_event *event);
bool task_event_parse(const struct record *record, struct task_event *event);
/* 0 unless the record reports a loss. */
uint64_t lost_event_count(const struct record *record);
struct time_conversion time_conversion_parse(const struct record *record);

uint64_t time_conversion_apply(const struct time_conversion *conversion, uint64_t ticks);

void mmap_event_append(const struct recording *recording, struct buffer *out,
                       const struct mmap_event *event, uint64_t time);
void comm_event_append(const struct recording *recording, struct buffer *out,
                       const struct comm_event *event, uint64_t time);

#endif
