#include "inspect/show.h"

#include <inttypes.h>

#include "base/number_map.h"
#include "inject/frames.h"
#include "inject/target.h"
#include "jitdump/debug_entries.h"
#include "jitdump/inline_tree.h"
#include "jitdump/lines.h"
#include "jitdump/walk.h"

struct owner {
    uint64_t offset;
    const struct dump_load *load;
};

/* For one kind of record, the function that each belongs to, in file order. */
struct owners {
    ARRAY(struct owner) list;
    size_t next;
    bool unsorted;
};

struct shower {
    const struct dump *dump;
    const struct show_options *options;
    struct listing *listing;
    struct warnings *warnings;
    struct owners owners[RECORD_KIND_COUNT];
    struct number_map by_index; /* a load's number, if the dump has entry counts */
    struct frame_reader *frames;
    struct inline_tree tree;
    struct line_table lines;
    struct buffer name;
};

static void add_owner(struct owners *owners, uint64_t offset, const struct dump_load *load)
{
    if (!offset)
        return;
    owners->unsorted |= owners->list.count && ARRAY_LAST(&owners->list)->offset > offset;
    *ARRAY_PUSH(&owners->list) = (struct owner){offset, load};
}

static int compare_owners(const void *a, const void *b)
{
    return COMPARE(((const struct owner *)a)->offset, ((const struct owner *)b)->offset);
}

static void find_owners(struct shower *shower)
{
    const struct dump *dump = shower->dump;
    ARRAY_FOR_EACH(load, &dump->loads) {
        add_owner(&shower->owners[RECORD_LOAD], load->offset, load);
        add_owner(&shower->owners[RECORD_DEBUG], load->debug_offset, load);
        add_owner(&shower->owners[RECORD_UNWIND], load->unwind_offset, load);
        add_owner(&shower->owners[RECORD_INLINE_TREE], load->inline_offset, load);
        if (dump->entry_count_offsets.count)
            *number_map_at(&shower->by_index, dump_load_code_index(dump, load), 0) =
                (uint64_t)(load - dump->loads.items);
    }
    ARRAY_FOR_EACH(move, &dump->moves)
        if (move->load != NO_INDEX)
            add_owner(&shower->owners[RECORD_MOVE], move->offset, &dump->loads.items[move->load]);
    for (size_t kind = 0; kind < RECORD_KIND_COUNT; kind++)
        if (shower->owners[kind].unsorted)
            ARRAY_SORT(&shower->owners[kind].list, compare_owners);
}

static const struct dump_load *owner_of(struct shower *shower, const struct dump_record *record)
{
    struct owners *owners = &shower->owners[record->kind];
    if (owners->next < owners->list.count &&
        owners->list.items[owners->next].offset == record->offset)
        return owners->list.items[owners->next++].load;
    return NULL;
}

static bool is_wanted(const struct shower *shower, const struct dump_record *record,
                      const struct dump_load *load)
{
    const struct show_options *options = shower->options;
    const struct function_filter *filter = &options->filter;
    if (!(options->kinds >> record->kind & 1) || record->time < options->since ||
        record->time > options->until || (options->normalised && record->kind == RECORD_FILLER))
        return false;
    if (filter_takes_everything(filter))
        return true;
    if (record->kind != RECORD_MOVE)
        return load && filter_takes_load(filter, shower->dump, load);
    return (!filter->by_pid || record->move.pid == filter->pid) &&
           (filter_covers(filter, record->move.old_address, record->move.code_size) ||
            filter_covers(filter, record->move.new_address, record->move.code_size)) &&
           filter_takes_name(filter, load ? dump_load_name(shower->dump, load) : "");
}

static void show_name(struct shower *shower, const struct dump_load *load)
{
    const char *name = load ? dump_load_name(shower->dump, load) : NULL;
    listing_string(shower->listing, "name",
                   name ? patterns_strip(&shower->options->strip, name, &shower->name) : NULL);
}

static void show_file(struct shower *shower, const char *key, const char *file)
{
    listing_string(shower->listing, key,
                   patterns_strip(&shower->options->strip, file, &shower->name));
}

/* Pids, tids and indexes. */
static void varying_number(struct shower *shower, const char *key, uint64_t value)
{
    if (!shower->options->normalised)
        listing_unsigned(shower->listing, key, value);
}

static void varying_address(struct shower *shower, const char *key, uint64_t value)
{
    if (!shower->options->normalised)
        listing_address(shower->listing, key, value);
}

/* `vma` nearly always repeats an address, so text gives it only when it does not. */
static void show_vma(struct shower *shower, uint64_t vma, uint64_t address)
{
    if (shower->listing->json || vma != address)
        varying_address(shower, "vma", vma);
}

static void show_frame_row(const struct frame_row *row, void *context)
{
    struct listing *listing = context;
    listing_begin_row(listing, NULL, "row");
    listing_unsigned(listing, "code_offset", row->offset);
    listing_unsigned(listing, "code_size", row->size);
    listing_string(listing, "cfa", row->cfa);
    listing_string(listing, "saved", row->saved);
    listing_end_row(listing);
}

static void show_frames(struct shower *shower, const struct dump_load *load)
{
    bool is_64_bit = dump_is_64_bit(shower->dump);
    struct frames frames = {0};
    if (load)
        frames = frames_read(shower->frames, shower->dump, load, is_64_bit, shower->warnings);
    listing_begin_list(shower->listing, "rows");
    if (frames.count &&
        !frames_for_each_row(shower->dump, is_64_bit, frames, show_frame_row, shower->listing)) {
        listing_begin_row(shower->listing, NULL, "row");
        listing_string(shower->listing, "omitted", "the rest cannot be decoded, or are too many");
        listing_end_row(shower->listing);
    }
    listing_end_list(shower->listing);
}

static void show_load(struct shower *shower, const struct dump_record *record,
                      const struct dump_load *load)
{
    varying_number(shower, "pid", record->load.pid);
    varying_number(shower, "tid", record->load.tid);
    varying_number(shower, "code_index", record->load.code_index);
    varying_address(shower, "address", record->load.address);
    show_vma(shower, record->load.vma, record->load.address);
    listing_unsigned(shower->listing, "code_size", record->load.code_size);
    if (shower->options->bytes)
        listing_bytes(shower->listing, "code", record_load_code(record),
                      (size_t)record->load.code_size);
    show_name(shower, load);
    /* An earlier function's record may describe this one too. */
    if (shower->options->unwinding && load && !load->unwind_offset)
        show_frames(shower, load);
}

static void show_move(struct shower *shower, const struct dump_record *record,
                      const struct dump_load *load)
{
    varying_number(shower, "pid", record->move.pid);
    varying_number(shower, "tid", record->move.tid);
    varying_number(shower, "code_index", record->move.code_index);
    varying_address(shower, "old_address", record->move.old_address);
    varying_address(shower, "address", record->move.new_address);
    show_vma(shower, record->move.vma, record->move.new_address);
    listing_unsigned(shower->listing, "code_size", record->move.code_size);
    show_name(shower, load);
}

static void show_debug(struct shower *shower, const struct dump_record *record,
                       const struct dump_load *load)
{
    struct listing *listing = shower->listing;
    varying_address(shower, "address", record->debug.address);
    listing_unsigned(listing, "entry_count", record->debug.entry_count);
    show_name(shower, load);
    if (!shower->options->lines)
        return;
    if (load) /* for the warnings */
        dump_read_lines(shower->dump, load, &shower->lines, shower->warnings);
    uint64_t start = record->debug.address + shower->dump->line_bias;
    struct debug_reader reader;
    debug_reader_begin(&reader, shower->dump, record, load);
    listing_begin_list(listing, "entries");
    for (struct debug_entry entry; debug_reader_next(&reader, &entry);) {
        listing_begin_row(listing, NULL, "entry");
        varying_address(shower, "address", entry.address);
        listing_signed(listing, "code_offset", (int64_t)(entry.address - start));
        listing_signed(listing, "line", entry.line);
        listing_signed(listing, "column", entry.column);
        show_file(shower, "file", entry.file);
        listing_end_row(listing);
    }
    listing_end_list(listing);
}

static void show_unwind(struct shower *shower, const struct dump_record *record,
                        const struct dump_load *load)
{
    listing_unsigned(shower->listing, "data_size", record->unwind.data_size);
    listing_unsigned(shower->listing, "header_size", record->unwind.header_size);
    /* A writer may map the data only when the next function happens to leave room. */
    varying_number(shower, "mapped_size", record->unwind.mapped_size);
    if (shower->options->bytes)
        listing_bytes(shower->listing, "data", record->rest.next, (size_t)record->unwind.data_size);
    show_name(shower, load);
    if (shower->options->unwinding)
        show_frames(shower, load);
}

static void show_inline_tree(struct shower *shower, const struct dump_record *record,
                             const struct dump_load *load)
{
    struct listing *listing = shower->listing;
    varying_address(shower, "address", record->inline_tree.address);
    listing_unsigned(listing, "site_count", record->inline_tree.site_count);
    listing_unsigned(listing, "range_count", record->inline_tree.range_count);
    show_name(shower, load);
    if (!shower->options->lines || !load)
        return;
    dump_read_inline_tree(shower->dump, load, &shower->tree, shower->warnings);
    listing_begin_list(listing, "sites");
    ARRAY_FOR_EACH(site, &shower->tree.sites) {
        listing_begin_row(listing, NULL, "site");
        listing_unsigned(listing, "number", (uint64_t)(site - shower->tree.sites.items) + 1);
        listing_unsigned(listing, "parent", site->parent);
        listing_unsigned(listing, "call_line", site->call_line);
        show_file(shower, "call_file", site->call_file);
        show_file(shower, "name", site->name);
        listing_end_row(listing);
    }
    listing_end_list(listing);
    listing_begin_list(listing, "ranges");
    ARRAY_FOR_EACH(range, &shower->tree.ranges) {
        listing_begin_row(listing, NULL, "range");
        listing_unsigned(listing, "code_offset", range->offset);
        listing_unsigned(listing, "code_size", range->size);
        listing_unsigned(listing, "site", range->site);
        listing_end_row(listing);
    }
    listing_end_list(listing);
}

static void show_entry_counts(struct shower *shower, const struct dump_record *record)
{
    struct cursor rest = record->rest;
    listing_unsigned(shower->listing, "count", record->entry_count);
    listing_begin_list(shower->listing, "counts");
    for (uint64_t i = 0; i < record->entry_count; i++) {
        struct jitdump_entry_count count = record_next_entry_count(&rest);
        const uint64_t *number = number_map_find(&shower->by_index, count.code_index, 0);
        listing_begin_row(shower->listing, NULL, "count");
        varying_address(shower, "address", count.code_address);
        if (count.code_index != JITDUMP_NO_CODE_INDEX)
            varying_number(shower, "code_index", count.code_index);
        listing_unsigned(shower->listing, "entries", count.entries);
        show_name(shower, number ? &shower->dump->loads.items[*number] : NULL);
        listing_end_row(shower->listing);
    }
    listing_end_list(shower->listing);
}

static void show_body(struct shower *shower, const struct dump_record *record,
                      const struct dump_load *load)
{
    switch (record->kind) {
    case RECORD_LOAD:
        show_load(shower, record, load);
        break;
    case RECORD_MOVE:
        show_move(shower, record, load);
        break;
    case RECORD_DEBUG:
        show_debug(shower, record, load);
        break;
    case RECORD_UNWIND:
        show_unwind(shower, record, load);
        break;
    case RECORD_INLINE_TREE:
        show_inline_tree(shower, record, load);
        break;
    case RECORD_ENTRY_COUNTS:
        show_entry_counts(shower, record);
        break;
    case RECORD_PRODUCER:
        if (!shower->options->normalised) /* it holds a version */
            listing_string(shower->listing, "producer", record->producer);
        break;
    case RECORD_EXTENSION:
        listing_unsigned(shower->listing, "subtype", record->subtype);
        listing_unsigned(shower->listing, "version", record->version);
        break;
    case RECORD_UNKNOWN:
        listing_unsigned(shower->listing, "id", record->id);
        break;
    default:
        break;
    }
}

static void begin_row(struct shower *shower, const char *key, uint64_t offset, const char *kind)
{
    char label[64] = "";
    bool in_columns = !shower->listing->json && !shower->options->normalised;
    if (in_columns)
        snprintf(label, sizeof label, "%9" PRIu64 " %-6s", offset, kind);
    listing_begin_row(shower->listing, key, in_columns ? label : kind);
}

static void show_record(struct shower *shower, const struct dump_record *record,
                        const struct dump_load *load)
{
    const char *kind = record_kind_names[record->kind];
    begin_row(shower, NULL, record->offset, kind);
    if (shower->listing->json) {
        varying_number(shower, "offset", record->offset);
        listing_string(shower->listing, "kind", kind);
    }
    varying_number(shower, "size", record->size);
    varying_number(shower, "time", record->time);
    show_body(shower, record, load);
    listing_end_row(shower->listing);
}

static void show_header(struct shower *shower)
{
    const struct dump *dump = shower->dump;
    struct listing *listing = shower->listing;
    begin_row(shower, "header", 0, "header");
    listing_unsigned(listing, "size", dump->header.size);
    varying_number(shower, "time", dump->header.timestamp);
    varying_number(shower, "pid", dump->header.pid);
    listing_unsigned(listing, "version", dump->header.version);
    listing_unsigned(listing, "machine", dump->header.elf_machine);
    listing_string(listing, "byte_order", HOST_IS_BIG_ENDIAN != dump->swap ? "big" : "little");
    listing_unsigned(listing, "pad", dump->header.pad);
    listing_unsigned(listing, "flags", dump->header.flags);
    listing_unsigned(listing, "line_bias", dump->line_bias);
    listing_end_row(listing);
}

void show_dump(const struct dump *dump, const struct show_options *options, struct listing *listing,
               struct warnings *warnings)
{
    struct shower shower = {.dump = dump,
                            .options = options,
                            .listing = listing,
                            .warnings = warnings,
                            .frames = frame_reader_create()};
    find_owners(&shower);
    bool filtered = !filter_takes_everything(&options->filter) || options->since ||
                    options->until != UINT64_MAX || options->kinds != ALL_RECORD_KINDS;
    if (listing->json || !filtered)
        show_header(&shower);
    listing_begin_list(listing, "records");
    struct dump_walk walk;
    dump_walk_begin(&walk, dump, NULL);
    for (const struct dump_record *record; (record = dump_walk_next(&walk));) {
        const struct dump_load *load = owner_of(&shower, record);
        if (is_wanted(&shower, record, load))
            show_record(&shower, record, load);
    }
    listing_end_list(listing);
    for (size_t kind = 0; kind < RECORD_KIND_COUNT; kind++)
        free(shower.owners[kind].list.items);
    number_map_free(&shower.by_index);
    frame_reader_destroy(shower.frames);
    inline_tree_free(&shower.tree);
    free(shower.lines.rows.items);
    free(shower.name.items);
}
