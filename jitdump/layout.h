/*
 * The bytes of a jitdump file. docs/reference/format.md explains them.
 *
 * Integers are in the writer's byte order. Records are not aligned in the file, so copy these
 * structures in and out; never point one into it. None has padding on any target.
 */
#ifndef JITDUMP_LAYOUT_H
#define JITDUMP_LAYOUT_H

#include <stdint.h>

#define JITDUMP_MAGIC 0x4A695444u
#define JITDUMP_FORMAT_VERSION 1u
#define JITDUMP_FLAG_COUNTER_TIME 1u /* timestamps are CPU counter ticks, not nanoseconds */

#define JITDUMP_ID_LOAD 0u
#define JITDUMP_ID_MOVE 1u
#define JITDUMP_ID_DEBUG 2u
#define JITDUMP_ID_CLOSE 3u
#define JITDUMP_ID_UNWIND 4u
#define JITDUMP_ID_EXTENSION 0xffffffffu /* negative to perf, which so skips it silently */

/* The reader refuses what is past these limits, so the writer does too. */
#define JITDUMP_MAX_RECORD_SIZE (1u << 30)
#define JITDUMP_MAX_NAME_LENGTH (1u << 20)
#define JITDUMP_MAX_LINE_ENTRIES (1u << 24)
#define JITDUMP_MAX_INLINE_DEPTH 1024u
#define JITDUMP_MAX_OBJECT_SIZE (1u << 28)
#define JITDUMP_MAX_SOURCE_SIZE (1u << 26)

/*
 * A load from this address on is a stand-in: it holds no code, and names a method that is being
 * interpreted. Its address is this one plus the word that marks the interpreter's frames for it.
 */
#define JITDUMP_STAND_IN_BASE (UINT64_C(1) << 62)
#define JITDUMP_STAND_IN_SIZE 2u
/* How the name of a Python function's trampoline starts. */
#define JITDUMP_PYTHON_PREFIX "py::"
#define JITDUMP_INTERPRETER "Interpreter" /* the code whose frames they stand in for */
#define JITDUMP_V8_INTERPRETER "Builtin:InterpreterEntryTrampoline"
/*
 * Stand-ins with these names mark when a thread took CPython's hook for calls off, and when it was
 * back, with or without other threads. Their word is the function that stands for unnamed calls.
 */
#define JITDUMP_PYTHON_HOOK_OFF "[Python's hook is off]"
#define JITDUMP_PYTHON_HOOK_ON "[Python's hook is on]"
#define JITDUMP_PYTHON_HOOK_ON_ALONE "[Python's hook is on, with one thread]"
#define JITDUMP_PYTHON_HOOK_SHARED "[Python's hook is shared]" /* it only begins the dump */

/* How the name of the abstract socket starts on which jitwriter_listen() waits. */
#define JITDUMP_LISTENER_PREFIX "jitwriter-"

struct jitdump_header {
    uint32_t magic;
    uint32_t version;
    uint32_t size;
    uint32_t elf_machine;
    uint32_t pad;
    uint32_t pid;
    uint64_t timestamp;
    uint64_t flags;
};

struct jitdump_record {
    uint32_t id;
    uint32_t size; /* of the whole record */
    uint64_t timestamp;
};

/* Then the name with its NUL, then the code. */
struct jitdump_load {
    struct jitdump_record record;
    uint32_t pid;
    uint32_t tid;
    uint64_t vma;
    uint64_t code_address;
    uint64_t code_size;
    uint64_t code_index;
};

struct jitdump_move {
    struct jitdump_record record;
    uint32_t pid;
    uint32_t tid;
    uint64_t vma;
    uint64_t old_address;
    uint64_t new_address;
    uint64_t code_size;
    uint64_t code_index;
};

/* Then the entries. */
struct jitdump_debug {
    struct jitdump_record record;
    uint64_t code_address;
    uint64_t entry_count;
};

/* Then the file name with its NUL. */
struct jitdump_debug_entry {
    uint64_t address;
    int32_t line;
    int32_t column;
};

/* Then .eh_frame and .eh_frame_hdr, encoded as if they followed the code, rounded up to 8. */
struct jitdump_unwind {
    struct jitdump_record record;
    uint64_t data_size;
    uint64_t header_size;
    uint64_t mapped_size;
};

/*
 * Our additions. A JITDUMP_ID_EXTENSION record without the magic is free space. A reader skips a
 * subtype or version that it does not know.
 */
#define JITDUMP_EXTENSION_MAGIC 0x4A695458u
#define JITDUMP_SUBTYPE_PRODUCER 1u
#define JITDUMP_SUBTYPE_INLINE_TREE 2u
#define JITDUMP_SUBTYPE_ENTRY_COUNTS 3u
#define JITDUMP_SUBTYPE_REMOVAL 4u
#define JITDUMP_SUBTYPE_LINK 5u
#define JITDUMP_SUBTYPE_OBJECT 6u
#define JITDUMP_SUBTYPE_SOURCE 7u
#define JITDUMP_SUBTYPE_GAP 8u
#define JITDUMP_EXTENSION_VERSION 1u

/*
 * PRODUCER: then the writer's name with its NUL, and any number of struct jitdump_gap_range. It
 * vouches that line addresses are true ones.
 */
struct jitdump_extension {
    struct jitdump_record record;
    uint32_t magic;
    uint16_t subtype;
    uint16_t version;
};

/*
 * Comes before the other records of the function at code_address. Then the sites, the ranges and
 * the NUL-terminated strings. The function's debug entries give the innermost file and line.
 */
struct jitdump_inline_tree {
    struct jitdump_extension extension;
    uint64_t code_address;
    uint32_t site_count;
    uint32_t range_count;
    uint32_t strings_size;
    uint32_t reserved;
};

/* One inlined call. Sites are numbered from 1; 0 stands for the function itself. */
struct jitdump_inline_site {
    uint32_t parent;    /* lower than this site's own number */
    uint32_t name;      /* of the callee: an offset into the strings */
    uint32_t call_file; /* an offset into the strings */
    uint32_t call_line;
};

/* Code whose innermost site is `site`. Ranges ascend and do not overlap. */
struct jitdump_inline_range {
    uint32_t offset;
    uint32_t size;
    uint32_t site;
};

/* Then the counts. Each is a total so far, and replaces an earlier one for the same function. */
struct jitdump_entry_counts {
    struct jitdump_extension extension;
    uint64_t count;
};

#define JITDUMP_NO_CODE_INDEX UINT64_MAX /* the function was entered but never logged */

struct jitdump_entry_count {
    uint64_t code_address;
    uint64_t code_index;
    uint64_t entries;
};

/* Then a u64 code index for each load whose code was freed. */
struct jitdump_removal {
    struct jitdump_extension extension;
    uint64_t count;
};

#define JITDUMP_LINK_PART 1u  /* another range of the same function */
#define JITDUMP_LINK_PATCH 2u /* the same code, with other bytes or another name */

/* Says what the next load is to an earlier one. */
struct jitdump_link {
    struct jitdump_extension extension;
    uint64_t code_index;
    uint64_t earlier_index;
    uint32_t relation;
    uint32_t reserved;
};

/*
 * Then an ELF object, and its .eh_frame as it lay in memory. The loads of its functions follow,
 * with consecutive code indexes.
 */
struct jitdump_object {
    struct jitdump_extension extension;
    uint64_t first_index;
    uint64_t load_count;
    uint64_t object_size;
    uint64_t eh_frame_address;
    uint64_t eh_frame_size;
};

/* Then a file name with its NUL, then the text that line entries mean by that name. */
struct jitdump_source {
    struct jitdump_extension extension;
    uint64_t text_size;
};

/* From the record's time on, these bytes hold code that was not logged. */
struct jitdump_gap {
    struct jitdump_extension extension;
    uint64_t address;
    uint64_t size;
};

/* A range that holds gaps for which the dump has no records. It is unused if its size is 0. */
struct jitdump_gap_range {
    uint64_t time;
    uint64_t address;
    uint64_t size;
};

#endif
