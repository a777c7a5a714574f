/* One record of a dump, decoded as it was written. */
#ifndef JITDUMP_RECORD_H
#define JITDUMP_RECORD_H

#include "jitdump/dump.h"

#define RECORD_PREFIX_SIZE sizeof(struct jitdump_record)
#define SMALLEST_DEBUG_ENTRY (sizeof(struct jitdump_debug_entry) + 1)
#define USUAL_PADDING 8u /* a producer that pads a record adds less than this */

enum record_kind {
    RECORD_LOAD,
    RECORD_MOVE,
    RECORD_DEBUG,
    RECORD_CLOSE,
    RECORD_UNWIND,
    RECORD_PRODUCER,
    RECORD_INLINE_TREE,
    RECORD_ENTRY_COUNTS,
    RECORD_REMOVAL,
    RECORD_LINK,
    RECORD_OBJECT,
    RECORD_SOURCE,
    RECORD_GAP,
    RECORD_FILLER,
    RECORD_EXTENSION, /* of a subtype or version that we do not know */
    RECORD_UNKNOWN,
    RECORD_KIND_COUNT,
};

struct dump_record {
    uint64_t offset;
    uint64_t time;
    uint32_t id;
    uint32_t size;
    enum record_kind kind;
    struct cursor rest; /* what follows the fields below */
    union {
        struct {
            uint32_t pid, tid;
            uint64_t vma, address, code_size, code_index;
            const char *name;
            size_t name_length;
            size_t padding;
        } load;
        struct {
            uint32_t pid, tid;
            uint64_t vma, old_address, new_address, code_size, code_index;
        } move;
        struct {
            uint64_t address, entry_count;
        } debug;
        struct {
            uint64_t data_size, header_size, mapped_size;
        } unwind;
        struct {
            uint64_t address;
            uint32_t site_count, range_count, strings_size;
        } inline_tree;
        struct {
            uint64_t code_index, earlier_index;
            uint32_t relation;
        } link;
        struct {
            uint64_t first_index, load_count, size, eh_frame_address, eh_frame_size;
        } object;
        struct {
            const char *name;
            uint64_t text_size;
        } source;
        struct {
            uint64_t address, size;
        } gap;
        uint64_t removal_count;
        const char *producer;
        uint64_t entry_count;
    };
    uint16_t subtype, version; /* of an extension */
};

/* Such as "inline-tree". */
extern const char *const record_kind_names[RECORD_KIND_COUNT];

/*
 * Returns NULL, or what is wrong with the record at `offset`. Even then `id` and `size` are set,
 * to 0 if the dump ends before them.
 */
const char *dump_decode_record(const struct dump *dump, uint64_t offset,
                               struct dump_record *record);

/*
 * V8 can misstate the size of a debug record that names several files. Given any record that
 * starts in the dump, this decodes it again with its true size, and returns whether that differs.
 */
bool record_mend_size(const struct dump *dump, struct dump_record *record);

/* Whether a load of a known process begins at `offset`, whole or not, and where its code lay. */
bool record_salvage_place(const struct dump *dump, uint64_t offset, struct dump_gap *place);

/*
 * For an offset from the index. False if that is 0, which stands for no record, or if the file has
 * been overwritten since it was indexed.
 */
static inline bool dump_record_at(const struct dump *dump, uint64_t offset, enum record_kind kind,
                                  struct dump_record *record)
{
    if (!offset)
        return false;
    bool is_sound = !dump_decode_record(dump, offset, record);
    return (record_mend_size(dump, record) || is_sound) && record->kind == kind;
}

/* Whether the record's size is one that the dump has room for. */
static inline bool record_fits(const struct dump *dump, const struct dump_record *record)
{
    return record->size >= RECORD_PREFIX_SIZE && record->size <= dump->size - record->offset;
}

const uint8_t *record_load_code(const struct dump_record *record);
/* Steps over the next count in the `rest` of a RECORD_ENTRY_COUNTS. */
struct jitdump_entry_count record_next_entry_count(struct cursor *rest);

#endif
