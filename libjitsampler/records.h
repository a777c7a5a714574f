/* The records that a sampler writes, beyond those in perfdata/layout.h. */
#ifndef LIBJITSAMPLER_RECORDS_H
#define LIBJITSAMPLER_RECORDS_H

#include "libjitsampler/system.h"
#include "perfdata/layout.h"

#define SAMPLE_FIELDS                                                                              \
    (PERFDATA_SAMPLE_IP | PERFDATA_SAMPLE_TID | PERFDATA_SAMPLE_TIME | PERFDATA_SAMPLE_PERIOD |    \
     PERFDATA_SAMPLE_REGS_USER | PERFDATA_SAMPLE_CGROUP)
#define STATE_NAME_SIZE 64
#define LARGEST_RECORD (PERFDATA_MAX_RECORD_SIZE & ~7u)

/* Only in the ring: the thread's last waiting sample now has this weight. */
#define LONGER_WAIT UINT32_MAX
struct longer_wait {
    struct perfdata_record_header header;
    uint64_t tid;
    uint64_t weight;
};

/* Ends every other record. */
struct trailer {
    uint32_t pid;
    uint32_t tid;
    uint64_t time;
};

struct comm_record {
    struct perfdata_record_header header;
    uint32_t pid;
    uint32_t tid;
    char name[THREAD_NAME_SIZE];
    struct trailer trailer;
};

struct task_record {
    struct perfdata_task task;
    struct trailer trailer;
};

struct state_record {
    struct perfdata_cgroup cgroup;
    char name[STATE_NAME_SIZE];
    struct trailer trailer;
};

struct lost_record {
    struct perfdata_record_header header;
    uint64_t count;
    struct trailer trailer;
};

static inline struct perfdata_record_header record_header(uint32_t type, size_t size)
{
    return (struct perfdata_record_header){type, PERFDATA_MISC_USER, (uint16_t)size};
}

/* A FORK or an EXIT. */
static inline struct task_record task_record(uint32_t type, struct trailer who, uint32_t parent)
{
    return (struct task_record){
        {record_header(type, sizeof(struct task_record)), who.pid, parent, who.tid, parent,
         who.time},
        who,
    };
}

/* The caller fills in the name. */
static inline struct comm_record comm_record(struct trailer who)
{
    return (struct comm_record){
        record_header(PERFDATA_COMM, sizeof(struct comm_record)), who.pid, who.tid, "", who,
    };
}

#endif
