#include "inspect/show.h"

#include <inttypes.h>

#include "analysis/target.h"
#include "base/number_map.h"
#include "jitdump/debug_entries.h"
#include "jitdump/inline_tree.h"
#include "jitdump/lines.h"
#include "jitdump/walk.h"
#include "unwind/frames.h"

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

struct lister {
    const struct dump *dump;
    const struct show_options *options;
    struct listing *listing;
    struct warnings *warnings;
    struct owners owners[RECORD_KIND_COUNT];
    struct number_map by_index; /* a load's number, if any record gives only its index */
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

static void find_owners(struct lister *lister)
{
    const struct dump *dump = lister->dump;
    ARRAY_FOR_EACH(load, &dump->loads) {
        add_owner(&lister->owners[RECORD_LOAD], load->offset, load);
        add_owner(&lister->owners[RECORD_DEBUG], load->debug_offset, load);
        add_owner(&lister->owners[RECORD_UNWIND], load->unwind_offset, load);
        add_owner(&lister->owners[RECORD_INLINE_TREE], load->inline_offset, load);
        if (dump->entry_count_offsets.count || dump->removals.count || dump->kinships.count)
            *number_map_at(&lister->by_index, dump_load_code_index(dump, load), 0) =
                (uint64_t)(load - dump->loads.items);
    }
    ARRAY_FOR_EACH(move, &dump->moves)
        if (move->load != NO_INDEX)
            add_owner(&lister->owners[RECORD_MOVE], move->offset, &dump->loads.items[move->load]);
    for (size_t kind = 0; kind < RECORD_KIND_COUNT; kind++)
        if (lister->owners[kind].unsorted)
            ARRAY_SORT(&lister->owners[kind].list, compare_owners);
}

static const struct dump_load *owner_of(struct lister *lister, const struct dump_record *record)
{
    struct owners *owners = &lister->owners[record->kind];
    if (owners->next < owners->list.count &&
        owners->list.items[owners->next].offset == record->offset)
        return owners->list.items[owners->next++].load;
    return NULL;
}

static const struct dump_load *load_with_index(const struct lister *lister, uint64_t code_index)
{
    const uint64_t *number = number_map_find(&lister->by_index, code_index, 0);
    return number ? &lister->dump->loads.items[*number] : NULL;
}

static bool removes_wanted_load(const struct lister *lister, const struct dump_record *record)
{
    struct cursor indexes = record->rest;
    for (uint64_t i = 0; i < record->removal_count; i++) {
        const struct dump_load *load = load_with_index(lister, cursor_u64(&indexes));
        if (load && filter_takes_load(&lister->options->filter, lister->dump, load))
            return true;
    }
    return false;
}

static bool is_wanted(const struct lister *lister, const struct dump_record *record,
                      const struct dump_load *load)
{
    const struct show_options *options = lister->options;
    const struct function_filter *filter = &options->filter;
    if (!(options->kinds >> record->kind & 1) || record->time < options->since ||
        record->time > options->until || (options->normalised && record->kind == RECORD_FILLER))
        return false;
    if (filter_takes_everything(filter))
        return true;
    if (record->kind == RECORD_REMOVAL)
        return removes_wanted_load(lister, record);
    if (record->kind == RECORD_GAP)
        return filter_takes_pid(filter, lister->dump->header.pid) &&
               filter_covers(filter, record->gap.address, record->gap.size) &&
               filter_takes_name(filter, "");
    if (record->kind == RECORD_LINK)
        load = load_with_index(lister, record->link.code_index);
    if (record->kind != RECORD_MOVE)
        return load && filter_takes_load(filter, lister->dump, load);
    return filter_takes_pid(filter, record->move.pid) &&
           (filter_covers(filter, record->move.old_address, record->move.code_size) ||
            filter_covers(filter, record->move.new_address, record->move.code_size)) &&
           filter_takes_name(filter, load ? dump_load_name(lister->dump, load) : "");
}

static void show_name(struct lister *lister, const struct dump_load *load)
{
    const char *name = load ? dump_load_name(lister->dump, load) : NULL;
    listing_string(lister->listing, "name",
                   name ? patterns_strip(&lister->options->strip, name, &lister->name) : NULL);
}

static void show_file(struct lister *lister, const char *key, const char *file)
{
    listing_string(lister->listing, key,
                   patterns_strip(&lister->options->strip, file, &lister->name));
}

/* Pids, tids and indexes. */
static void varying_number(struct lister *lister, const char *key, uint64_t value)
{
    if (!lister->options->normalised)
        listing_unsigned(lister->listing, key, value);
}

static void varying_address(struct lister *lister, const char *key, uint64_t value)
{
    if (!lister->options->normalised)
        listing_address(lister->listing, key, value);
}

/* `vma` nearly always repeats an address, so text gives it only when it does not. */
static void show_vma(struct lister *lister, uint64_t vma, uint64_t address)
{
    if (lister->listing->json || vma != address)
        varying_address(lister, "vma", vma);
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

static void show_frames(struct lister *lister, const struct dump_load *load)
{
    bool is_64_bit = dump_is_64_bit(lister->dump);
    struct frames frames = {0};
    if (load)
        frames = frames_read(lister->frames, lister->dump, load, is_64_bit, lister->warnings);
    listing_begin_list(lister->listing, "rows");
    if (frames.count &&
        !frames_for_each_row(lister->dump, is_64_bit, frames, show_frame_row, lister->listing)) {
        listing_begin_row(lister->listing, NULL, "row");
        listing_string(lister->listing, "omitted",
                       "the rest cannot be decoded, or are past the limit of 4096 rows");
        listing_end_row(lister->listing);
    }
    listing_end_list(lister->listing);
}

static void show_load(struct lister *lister, const struct dump_record *record,
                      const struct dump_load *load)
{
    varying_number(lister, "pid", record->load.pid);
    varying_number(lister, "tid", record->load.tid);
    varying_number(lister, "code_index", record->load.code_index);
    varying_address(lister, "address", record->load.address);
    show_vma(lister, record->load.vma, record->load.address);
    listing_unsigned(lister->listing, "code_size", record->load.code_size);
    if (lister->options->bytes)
        listing_bytes(lister->listing, "code", record_load_code(record),
                      (size_t)record->load.code_size);
    show_name(lister, load);
    /* An earlier function's record may describe this one too. */
    if (lister->options->unwinding && load && !load->unwind_offset)
        show_frames(lister, load);
}

static void show_move(struct lister *lister, const struct dump_record *record,
                      const struct dump_load *load)
{
    varying_number(lister, "pid", record->move.pid);
    varying_number(lister, "tid", record->move.tid);
    varying_number(lister, "code_index", record->move.code_index);
    varying_address(lister, "old_address", record->move.old_address);
    varying_address(lister, "address", record->move.new_address);
    show_vma(lister, record->move.vma, record->move.new_address);
    listing_unsigned(lister->listing, "code_size", record->move.code_size);
    show_name(lister, load);
}

static void show_debug(struct lister *lister, const struct dump_record *record,
                       const struct dump_load *load)
{
    struct listing *listing = lister->listing;
    varying_address(lister, "address", record->debug.address);
    listing_unsigned(listing, "entry_count", record->debug.entry_count);
    show_name(lister, load);
    if (!lister->options->lines)
        return;
    if (load) /* for the warnings */
        dump_read_lines(lister->dump, load, &lister->lines, lister->warnings);
    uint64_t start = record->debug.address + lister->dump->line_bias;
    struct debug_reader reader;
    debug_reader_begin(&reader, lister->dump, record, load);
    listing_begin_list(listing, "entries");
    for (struct debug_entry entry; debug_reader_next(&reader, &entry);) {
        listing_begin_row(listing, NULL, "entry");
        varying_address(lister, "address", entry.address);
        listing_signed(listing, "code_offset", (int64_t)(entry.address - start));
        listing_signed(listing, "line", entry.line);
        listing_signed(listing, "column", entry.column);
        show_file(lister, "file", entry.file);
        listing_end_row(listing);
    }
    listing_end_list(listing);
}

static void show_unwind(struct lister *lister, const struct dump_record *record,
                        const struct dump_load *load)
{
    listing_unsigned(lister->listing, "data_size", record->unwind.data_size);
    listing_unsigned(lister->listing, "header_size", record->unwind.header_size);
    /* A writer may map the data only when the next function happens to leave room. */
    varying_number(lister, "mapped_size", record->unwind.mapped_size);
    if (lister->options->bytes)
        listing_bytes(lister->listing, "data", record->rest.next, (size_t)record->unwind.data_size);
    show_name(lister, load);
    if (lister->options->unwinding)
        show_frames(lister, load);
}

static void show_inline_tree(struct lister *lister, const struct dump_record *record,
                             const struct dump_load *load)
{
    struct listing *listing = lister->listing;
    varying_address(lister, "address", record->inline_tree.address);
    listing_unsigned(listing, "site_count", record->inline_tree.site_count);
    listing_unsigned(listing, "range_count", record->inline_tree.range_count);
    show_name(lister, load);
    if (!lister->options->lines || !load)
        return;
    dump_read_inline_tree(lister->dump, load, &lister->tree, lister->warnings);
    listing_begin_list(listing, "sites");
    ARRAY_FOR_EACH(site, &lister->tree.sites) {
        listing_begin_row(listing, NULL, "site");
        listing_unsigned(listing, "number", (uint64_t)(site - lister->tree.sites.items) + 1);
        listing_unsigned(listing, "parent", site->parent);
        listing_unsigned(listing, "call_line", site->call_line);
        show_file(lister, "call_file", site->call_file);
        show_file(lister, "name", site->name);
        listing_end_row(listing);
    }
    listing_end_list(listing);
    listing_begin_list(listing, "ranges");
    ARRAY_FOR_EACH(range, &lister->tree.ranges) {
        listing_begin_row(listing, NULL, "range");
        listing_unsigned(listing, "code_offset", range->offset);
        listing_unsigned(listing, "code_size", range->size);
        listing_unsigned(listing, "site", range->site);
        listing_end_row(listing);
    }
    listing_end_list(listing);
}

static void show_entry_counts(struct lister *lister, const struct dump_record *record)
{
    struct cursor rest = record->rest;
    listing_unsigned(lister->listing, "count", record->entry_count);
    listing_begin_list(lister->listing, "counts");
    for (uint64_t i = 0; i < record->entry_count; i++) {
        struct jitdump_entry_count count = record_next_entry_count(&rest);
        listing_begin_row(lister->listing, NULL, "count");
        varying_address(lister, "address", count.code_address);
        if (count.code_index != JITDUMP_NO_CODE_INDEX)
            varying_number(lister, "code_index", count.code_index);
        listing_unsigned(lister->listing, "entries", count.entries);
        show_name(lister, load_with_index(lister, count.code_index));
        listing_end_row(lister->listing);
    }
    listing_end_list(lister->listing);
}

static void show_removal(struct lister *lister, const struct dump_record *record)
{
    struct cursor indexes = record->rest;
    listing_unsigned(lister->listing, "count", record->removal_count);
    listing_begin_list(lister->listing, "removed");
    for (uint64_t i = 0; i < record->removal_count; i++) {
        uint64_t code_index = cursor_u64(&indexes);
        listing_begin_row(lister->listing, NULL, "removed");
        varying_number(lister, "code_index", code_index);
        show_name(lister, load_with_index(lister, code_index));
        listing_end_row(lister->listing);
    }
    listing_end_list(lister->listing);
}

static void show_link(struct lister *lister, const struct dump_record *record)
{
    uint32_t relation = record->link.relation;
    varying_number(lister, "code_index", record->link.code_index);
    varying_number(lister, "earlier_index", record->link.earlier_index);
    listing_string(lister->listing, "relation",
                   relation == JITDUMP_LINK_PART    ? "part"
                   : relation == JITDUMP_LINK_PATCH ? "patch"
                                                    : "unknown");
    show_name(lister, load_with_index(lister, record->link.earlier_index));
}

static void show_object(struct lister *lister, const struct dump_record *record)
{
    struct listing *listing = lister->listing;
    varying_number(lister, "first_index", record->object.first_index);
    listing_unsigned(listing, "load_count", record->object.load_count);
    listing_unsigned(listing, "object_size", record->object.size);
    varying_address(lister, "eh_frame_address", record->object.eh_frame_address);
    listing_unsigned(listing, "eh_frame_size", record->object.eh_frame_size);
    if (lister->options->bytes)
        listing_bytes(listing, "object", record->rest.next, (size_t)record->object.size);
}

static void show_source(struct lister *lister, const struct dump_record *record)
{
    listing_unsigned(lister->listing, "text_size", record->source.text_size);
    show_file(lister, "file", record->source.name);
    if (!lister->options->lines)
        return;
    const char *line = (const char *)record->rest.next, *end = line + record->source.text_size;
    listing_begin_list(lister->listing, "lines");
    for (uint64_t number = 1; line < end; number++) {
        const char *newline = memchr(line, '\n', (size_t)(end - line));
        char *text = memory_require(strndup(line, (size_t)((newline ? newline : end) - line)));
        listing_begin_row(lister->listing, NULL, "text");
        listing_unsigned(lister->listing, "line", number);
        listing_string(lister->listing, "text", text);
        listing_end_row(lister->listing);
        free(text);
        line = newline ? newline + 1 : end;
    }
    listing_end_list(lister->listing);
}

static void show_body(struct lister *lister, const struct dump_record *record,
                      const struct dump_load *load)
{
    switch (record->kind) {
    case RECORD_LOAD:
        show_load(lister, record, load);
        break;
    case RECORD_MOVE:
        show_move(lister, record, load);
        break;
    case RECORD_DEBUG:
        show_debug(lister, record, load);
        break;
    case RECORD_UNWIND:
        show_unwind(lister, record, load);
        break;
    case RECORD_INLINE_TREE:
        show_inline_tree(lister, record, load);
        break;
    case RECORD_ENTRY_COUNTS:
        show_entry_counts(lister, record);
        break;
    case RECORD_REMOVAL:
        show_removal(lister, record);
        break;
    case RECORD_LINK:
        show_link(lister, record);
        break;
    case RECORD_OBJECT:
        show_object(lister, record);
        break;
    case RECORD_SOURCE:
        show_source(lister, record);
        break;
    case RECORD_GAP:
        varying_address(lister, "address", record->gap.address);
        listing_unsigned(lister->listing, "code_size", record->gap.size);
        break;
    case RECORD_PRODUCER:
        if (!lister->options->normalised) /* it holds a version */
            listing_string(lister->listing, "producer", record->producer);
        break;
    case RECORD_EXTENSION:
        listing_unsigned(lister->listing, "subtype", record->subtype);
        listing_unsigned(lister->listing, "version", record->version);
        break;
    case RECORD_UNKNOWN:
        listing_unsigned(lister->listing, "id", record->id);
        break;
    default:
        break;
    }
}

static void begin_row(struct lister *lister, const char *key, uint64_t offset, const char *kind)
{
    char label[64] = "";
    bool in_columns = !lister->listing->json && !lister->options->normalised;
    if (in_columns)
        snprintf(label, sizeof label, "%9" PRIu64 " %-6s", offset, kind);
    listing_begin_row(lister->listing, key, in_columns ? label : kind);
}

static void show_record(struct lister *lister, const struct dump_record *record,
                        const struct dump_load *load)
{
    const char *kind = record_kind_names[record->kind];
    begin_row(lister, NULL, record->offset, kind);
    if (lister->listing->json) {
        varying_number(lister, "offset", record->offset);
        listing_string(lister->listing, "kind", kind);
    }
    varying_number(lister, "size", record->size);
    varying_number(lister, "time", record->time);
    show_body(lister, record, load);
    listing_end_row(lister->listing);
}

static void show_header(struct lister *lister)
{
    const struct dump *dump = lister->dump;
    struct listing *listing = lister->listing;
    begin_row(lister, "header", 0, "header");
    listing_unsigned(listing, "size", dump->header.size);
    varying_number(lister, "time", dump->header.timestamp);
    varying_number(lister, "pid", dump->header.pid);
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
    struct lister lister = {.dump = dump,
                            .options = options,
                            .listing = listing,
                            .warnings = warnings,
                            .frames = frame_reader_create()};
    find_owners(&lister);
    bool filtered = !filter_takes_everything(&options->filter) || options->since ||
                    options->until != UINT64_MAX || options->kinds != ALL_RECORD_KINDS;
    if (listing->json || !filtered)
        show_header(&lister);
    listing_begin_list(listing, "records");
    struct dump_walk walk;
    dump_walk_begin(&walk, dump, NULL);
    for (const struct dump_record *record; (record = dump_walk_next(&walk));) {
        const struct dump_load *load = owner_of(&lister, record);
        if (is_wanted(&lister, record, load))
            show_record(&lister, record, load);
    }
    listing_end_list(listing);
    for (size_t kind = 0; kind < RECORD_KIND_COUNT; kind++)
        free(lister.owners[kind].list.items);
    number_map_free(&lister.by_index);
    frame_reader_destroy(lister.frames);
    inline_tree_free(&lister.tree);
    free(lister.lines.rows.items);
    free(lister.name.items);
}
