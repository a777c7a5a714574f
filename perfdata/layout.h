/*
 * The bytes of a perf.data file, without Linux's headers, so that any system can write one.
 * Integers are in the writer's byte order. No structure has padding on any target.
 */
#ifndef PERFDATA_LAYOUT_H
#define PERFDATA_LAYOUT_H

#include <stdint.h>

#define PERFDATA_MAGIC UINT64_C(0x32454c4946524550) /* "PERFILE2" when little-endian */
#define PERFDATA_PIPE_HEADER_SIZE 16u
#define PERFDATA_FEATURE_COUNT 256u
#define PERFDATA_MAX_RECORD_SIZE 0xffffu
#define PERFDATA_BUILD_ID_SIZE 20u

struct perfdata_section {
    uint64_t offset;
    uint64_t size;
};

struct perfdata_header {
    uint64_t magic;
    uint64_t size;
    uint64_t attr_entry_size; /* an attribute, then the section of its ids */
    struct perfdata_section attrs;
    struct perfdata_section data; /* size 0: the recording was never closed */
    struct perfdata_section event_types;
    uint64_t features[PERFDATA_FEATURE_COUNT / 64];
};

/* The first 96 bytes of the kernel's perf_event_attr. Files hold 64 bytes of it or more. */
struct perfdata_attr {
    uint32_t type;
    uint32_t size;
    uint64_t config;
    uint64_t sample_period;
    uint64_t sample_type;
    uint64_t read_format;
    uint8_t flags[8]; /* bit-fields: see PERFDATA_FLAG_MASK */
    uint32_t wakeup_events;
    uint32_t breakpoint_type;
    uint64_t config1;
    uint64_t config2;
    uint64_t branch_sample_type;
    uint64_t sample_regs_user;
    uint32_t sample_stack_user;
    int32_t clock_id;
};
#define PERFDATA_ATTR_MIN_SIZE 64u
#define PERFDATA_ATTR_REGS_INTR_OFFSET 96u
#define PERFDATA_ATTR_MAX_STACK_OFFSET 108u

/* Flag n is this bit of flags[n / 8]: big-endian compilers fill a byte from the top. */
#define PERFDATA_FLAG_MASK(flag, big_endian) ((big_endian) ? 0x80u >> (flag) % 8 : 1u << (flag) % 8)
enum perfdata_flag {
    PERFDATA_FLAG_EXCLUDE_KERNEL = 5,
    PERFDATA_FLAG_EXCLUDE_HYPERVISOR = 6,
    PERFDATA_FLAG_MMAP = 8,
    PERFDATA_FLAG_COMM = 9,
    PERFDATA_FLAG_FREQUENCY = 10,
    PERFDATA_FLAG_TASK = 13,
    PERFDATA_FLAG_SAMPLE_ID_ALL = 18,
    PERFDATA_FLAG_EXCLUDE_USER_CHAIN = 22,
    PERFDATA_FLAG_MMAP2 = 23,
    PERFDATA_FLAG_COMM_EXEC = 24,
    PERFDATA_FLAG_USE_CLOCK_ID = 25,
    PERFDATA_FLAG_CGROUP = 32,
};
#define PERFDATA_CLOCK_MONOTONIC 1
#define PERFDATA_TYPE_SOFTWARE 1u
#define PERFDATA_SOFTWARE_CPU_CLOCK 0u

enum perfdata_sample_field {
    PERFDATA_SAMPLE_IP = 1 << 0,
    PERFDATA_SAMPLE_TID = 1 << 1,
    PERFDATA_SAMPLE_TIME = 1 << 2,
    PERFDATA_SAMPLE_ADDR = 1 << 3,
    PERFDATA_SAMPLE_READ = 1 << 4,
    PERFDATA_SAMPLE_CALLCHAIN = 1 << 5,
    PERFDATA_SAMPLE_ID = 1 << 6,
    PERFDATA_SAMPLE_CPU = 1 << 7,
    PERFDATA_SAMPLE_PERIOD = 1 << 8,
    PERFDATA_SAMPLE_STREAM_ID = 1 << 9,
    PERFDATA_SAMPLE_RAW = 1 << 10,
    PERFDATA_SAMPLE_BRANCH_STACK = 1 << 11,
    PERFDATA_SAMPLE_REGS_USER = 1 << 12,
    PERFDATA_SAMPLE_STACK_USER = 1 << 13,
    PERFDATA_SAMPLE_WEIGHT = 1 << 14,
    PERFDATA_SAMPLE_DATA_SRC = 1 << 15,
    PERFDATA_SAMPLE_IDENTIFIER = 1 << 16,
    PERFDATA_SAMPLE_TRANSACTION = 1 << 17,
    PERFDATA_SAMPLE_REGS_INTR = 1 << 18,
    PERFDATA_SAMPLE_AUX = 1 << 20,
    PERFDATA_SAMPLE_CGROUP = 1 << 21,
    PERFDATA_SAMPLE_WEIGHT_STRUCT = 1 << 24,
};

#define PERFDATA_SAMPLE_MEMORY_FIELDS                                                              \
    (PERFDATA_SAMPLE_REGS_USER | PERFDATA_SAMPLE_STACK_USER | PERFDATA_SAMPLE_REGS_INTR)

enum perfdata_read_field {
    PERFDATA_READ_TIME_ENABLED = 1 << 0,
    PERFDATA_READ_TIME_RUNNING = 1 << 1,
    PERFDATA_READ_ID = 1 << 2,
    PERFDATA_READ_GROUP = 1 << 3,
    PERFDATA_READ_LOST = 1 << 4,
};

enum perfdata_branch_field {
    PERFDATA_BRANCH_CALL_STACK = 1 << 11,
    PERFDATA_BRANCH_HW_INDEX = 1 << 17,
    PERFDATA_BRANCH_COUNTERS = 1 << 19,
};

#define PERFDATA_REGS_ABI_32 1u
#define PERFDATA_REGS_ABI_64 2u

/* Call chain entries from CONTEXT_MIN up say where the following addresses lie. */
#define PERFDATA_CONTEXT_KERNEL ((uint64_t)-128)
#define PERFDATA_CONTEXT_USER ((uint64_t)-512)
#define PERFDATA_CONTEXT_USER_DEFERRED ((uint64_t)-640)
#define PERFDATA_CONTEXT_MIN ((uint64_t)-4095)

/*
 * Call chains that jitdump made of copied stacks.
 *
 * - The event's sample_stack_user has PERFDATA_UNWOUND_MARK set, and the sample has no registers.
 * - A caller's address in user code is that of the call's last byte, as perf's own unwinder has it.
 * - The chain is whole, unless it ends with CONTEXT_KERNEL and PERFDATA_CUT_STACK_ADDRESS.
 * - PERFDATA_SKIPPED_CALLER_ADDRESS, where no code can lie, stands for one or more unknown callers.
 */
#define PERFDATA_UNWOUND_MARK 1u
#define PERFDATA_SKIPPED_CALLER_ADDRESS 1u
#define PERFDATA_CUT_STACK_ADDRESS 0xc08u
#define PERFDATA_CUT_STACK_NAME "[cut stack]"

enum perfdata_record_type {
    PERFDATA_MMAP = 1,
    PERFDATA_LOST = 2,
    PERFDATA_COMM = 3,
    PERFDATA_EXIT = 4,
    PERFDATA_FORK = 7,
    PERFDATA_SAMPLE = 9,
    PERFDATA_MMAP2 = 10,
    PERFDATA_LOST_SAMPLES = 13,
    PERFDATA_KSYMBOL = 17,
    PERFDATA_CGROUP = 19,
    PERFDATA_CALLCHAIN_DEFERRED = 22,
    /* From here on, perf's own records: no trailer, no time. */
    PERFDATA_FIRST_TOOL_RECORD = 64,
    PERFDATA_HEADER_ATTR = 64,
    PERFDATA_HEADER_TRACING_DATA = 66,
    PERFDATA_HEADER_BUILD_ID = 67,
    PERFDATA_FINISHED_ROUND = 68,
    PERFDATA_ID_INDEX = 69,
    PERFDATA_AUXTRACE_INFO = 70,
    PERFDATA_AUXTRACE = 71,
    PERFDATA_EVENT_UPDATE = 78,
    PERFDATA_TIME_CONV = 79,
    PERFDATA_HEADER_FEATURE = 80,
    PERFDATA_COMPRESSED = 81,
    PERFDATA_COMPRESSED2 = 83,
};

enum perfdata_misc {
    PERFDATA_MISC_MODE_MASK = 7,
    PERFDATA_MISC_KERNEL = 1,
    PERFDATA_MISC_USER = 2,
    PERFDATA_MISC_MMAP_DATA = 1 << 13,
    PERFDATA_MISC_COMM_EXEC = 1 << 13,
    PERFDATA_MISC_FORK_EXEC = 1 << 13, /* made up for a running process: inherits nothing */
    PERFDATA_MISC_MMAP_BUILD_ID = 1 << 14,
    PERFDATA_MISC_BUILD_ID_SIZE = 1 << 15,
    PERFDATA_MISC_LOST_BY_FILTER = 1 << 15, /* dropped on purpose */
};

enum perfdata_feature {
    PERFDATA_FEATURE_TRACING_DATA = 1,
    PERFDATA_FEATURE_BUILD_ID = 2,
    PERFDATA_FEATURE_HOSTNAME = 3,
    PERFDATA_FEATURE_OS_RELEASE = 4,
    PERFDATA_FEATURE_ARCH = 6,
    PERFDATA_FEATURE_CPU_COUNTS = 7,
    PERFDATA_FEATURE_CPU_MODEL = 8,
    PERFDATA_FEATURE_COMMAND_LINE = 11,
    PERFDATA_FEATURE_EVENT_DESC = 12,
    PERFDATA_FEATURE_BRANCH_STACK = 15,
    PERFDATA_FEATURE_GROUP_DESC = 17,
    PERFDATA_FEATURE_AUXTRACE = 18,
    PERFDATA_FEATURE_STAT = 19,
    PERFDATA_FEATURE_CACHE = 20,
    PERFDATA_FEATURE_DIR_FORMAT = 24,
    PERFDATA_FEATURE_COMPRESSED = 27,
    PERFDATA_FEATURE_CLOCK_DATA = 29,
};

/* Linux's values, whatever the writer's system. */
#define PERFDATA_PROT_READ 1u
#define PERFDATA_PROT_WRITE 2u
#define PERFDATA_PROT_EXEC 4u
#define PERFDATA_MAP_SHARED 1u
#define PERFDATA_MAP_PRIVATE 2u
#define PERFDATA_MAP_HUGETLB 0x40000u

struct perfdata_record_header {
    uint32_t type;
    uint16_t misc;
    uint16_t size; /* of the whole record */
};

/* Then the path, NUL-padded to 8, then the trailer. MMAP stops after file_offset. */
struct perfdata_mmap2 {
    struct perfdata_record_header header;
    uint32_t pid;
    uint32_t tid;
    uint64_t start;
    uint64_t size;
    uint64_t file_offset;
    uint32_t major; /* with MISC_MMAP_BUILD_ID: a length byte, 3 spare bytes and the id */
    uint32_t minor;
    uint64_t inode;
    uint64_t generation;
    uint32_t protection;
    uint32_t flags;
};

/* FORK and EXIT; then the trailer. */
struct perfdata_task {
    struct perfdata_record_header header;
    uint32_t pid;
    uint32_t parent_pid;
    uint32_t tid;
    uint32_t parent_tid;
    uint64_t time;
};

/* Then the name, NUL-padded to 8, then the trailer. */
struct perfdata_cgroup {
    struct perfdata_record_header header;
    uint64_t id;
};

/*
 * How libjitsampler's samples begin.
 * Then, if stacks are on, the call chain's length and entries; then the registers' ABI and, unless
 * that is 0, the registers in the order of their numbers; then, if stacks are copied, the copy's
 * size and, unless that is 0, the copy and how much of it is filled; then the state's id.
 */
struct perfdata_sample_start {
    struct perfdata_record_header header;
    uint64_t ip;
    uint32_t pid;
    uint32_t tid;
    uint64_t time;
    uint64_t period;
};

/*
 * VM states, in libjitsampler's recordings. They are stored as control groups, the one named
 * property of a sample that stock perf can sort by (`perf report --sort cgroup`).
 *
 * - The event is a software one whose config1 is PERFDATA_SAMPLER_MAGIC and whose config2 is the
 *   version. In any other event, a control group is just that.
 * - A sample's CGROUP field is its state's id, which is never 0. It is the sample's last 8 bytes,
 *   in this version and all later ones.
 * - A CGROUP record names each id, before any sample that uses it. Several ids may share a name.
 * - A sample whose registers could not be read has ip 0 and no addresses in its call chain.
 * - In wall-clock mode, the event's wakeup_events is PERFDATA_SAMPLER_WALL_CLOCK. A sample in the
 *   state named PERFDATA_WAITING stands for a whole wait, which began at about its time.
 * - From version 2, the 8 bytes after the header of a file that the sampler wrote are the CPU time
 *   of the sampler's own threads, in nanoseconds.
 */
#define PERFDATA_SAMPLER_MAGIC UINT64_C(0x4a697453616d706c) /* "JitSampl" */
#define PERFDATA_SAMPLER_VERSION 2u
#define PERFDATA_SAMPLER_WALL_CLOCK 1u
#define PERFDATA_UNKNOWN_FP UINT64_MAX /* the frame pointer of some waiting threads */
#define PERFDATA_STATE_WAITING 5u      /* in the preload library */
#define PERFDATA_UNMAPPED "[unmapped]" /* as a mapping's path: what lay there has gone */
#define PERFDATA_WAITING "waiting"
#define PERFDATA_VM_STATE_ID(state) ((uint64_t)(state) + 1)

#endif
