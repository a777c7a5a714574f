#include "inspect/lookup.h"

#include "base/number_map.h"
#include "jitdump/inline_tree.h"
#include "jitdump/lines.h"

/* A load or a move, as something that puts code at an address. */
struct arrival {
    uint64_t offset;
    uint64_t time;
    uint64_t address;
    uint32_t size;
    uint32_t pid;
    uint32_t load; /* NO_INDEX for a move of unknown code */
};

/* Loads have the numbers from 1, and moves those that follow. */
static struct arrival arrival_of(const struct dump *dump, uint64_t number)
{
    if (number <= dump->loads.count) {
        const struct dump_load *load = &dump->loads.items[number - 1];
        return (struct arrival){load->offset, load->time, load->address,
                                load->size,   load->pid,  (uint32_t)number - 1};
    }
    const struct dump_move *move = &dump->moves.items[number - 1 - dump->loads.count];
    return (struct arrival){move->offset, move->time, move->new_address,
                            move->size,   move->pid,  move->load};
}

static bool is_later(struct arrival a, struct arrival b)
{
    return a.time != b.time ? a.time > b.time : a.offset > b.offset;
}

static void show_source(const struct dump *dump, const struct dump_load *load, uint32_t offset,
                        struct listing *listing, struct warnings *warnings)
{
    struct line_table table = {0};
    dump_read_lines(dump, load, &table, warnings);
    const struct line_row *found = NULL;
    ARRAY_FOR_EACH(row, &table.rows)
        if (row->offset <= offset)
            found = row;
    if (found && found->line) {
        listing_begin_row(listing, "source", "source");
        listing_unsigned(listing, "line", found->line);
        listing_unsigned(listing, "column", found->column);
        listing_string(listing, "file", found->file);
        listing_end_row(listing);
    }
    free(table.rows.items);
}

static void show_inlined(const struct dump *dump, const struct dump_load *load, uint32_t offset,
                         struct listing *listing, struct warnings *warnings)
{
    struct inline_tree tree = {0};
    dump_read_source(dump, load, NULL, &tree, warnings);
    uint32_t number = inline_tree_site_at(&tree, offset);
    listing_begin_list(listing, "inlined");
    for (; number; number = tree.sites.items[number - 1].parent) {
        const struct inline_site *site = &tree.sites.items[number - 1];
        listing_begin_row(listing, NULL, "inlined");
        listing_unsigned(listing, "call_line", site->call_line);
        listing_string(listing, "call_file", site->call_file);
        listing_string(listing, "name", site->name);
        listing_end_row(listing);
    }
    listing_end_list(listing);
    inline_tree_free(&tree);
}

static void show_arrival(const struct dump *dump, struct arrival found, uint64_t address,
                         struct listing *listing, struct warnings *warnings)
{
    uint32_t offset = (uint32_t)(address - found.address);
    listing_begin_row(listing, NULL, "code");
    listing_unsigned(listing, "offset", found.offset);
    listing_unsigned(listing, "time", found.time);
    listing_unsigned(listing, "pid", found.pid);
    listing_address(listing, "address", found.address);
    listing_unsigned(listing, "code_size", found.size);
    listing_unsigned(listing, "code_offset", offset);
    if (found.load == NO_INDEX) {
        listing_string(listing, "name", NULL);
    } else {
        const struct dump_load *load = &dump->loads.items[found.load];
        listing_string(listing, "name", dump_load_name(dump, load));
        show_source(dump, load, offset, listing, warnings);
        show_inlined(dump, load, offset, listing, warnings);
    }
    listing_end_row(listing);
}

/* Forgets each process's code if it had been moved elsewhere by then. */
static void drop_moved(const struct dump *dump, uint64_t time, struct number_map *latest)
{
    for (size_t i = 1; i <= dump->moves.count; i++) {
        struct arrival move = arrival_of(dump, dump->loads.count + i);
        uint64_t *number = number_map_find(latest, move.pid, 0);
        if (!number || !*number || move.load == NO_INDEX || move.time > time)
            continue;
        struct arrival found = arrival_of(dump, *number);
        if (found.load == move.load && is_later(move, found))
            *number = 0;
    }
}

static void drop_removed(const struct dump *dump, uint64_t time, struct number_map *latest)
{
    uint64_t *number = number_map_find(latest, dump->header.pid, 0);
    ARRAY_FOR_EACH(removal, &dump->removals)
        if (number && *number && removal->time <= time &&
            removal->load == arrival_of(dump, *number).load)
            *number = 0;
}

static void drop_covered(const struct dump *dump, uint64_t address, uint64_t time,
                         struct number_map *latest)
{
    ARRAY_FOR_EACH(gap, &dump->gaps) {
        uint64_t *number = number_map_find(latest, gap->pid, 0);
        if (number && *number && gap->time <= time && address - gap->address < gap->size &&
            is_later((struct arrival){.offset = gap->offset, .time = gap->time},
                     arrival_of(dump, *number)))
            *number = 0;
    }
}

size_t lookup_address(const struct dump *dump, const struct function_filter *filter, uint64_t time,
                      struct listing *listing, struct warnings *warnings)
{
    struct number_map latest = {0}; /* by pid */
    for (uint64_t number = 1; number <= dump->loads.count + dump->moves.count; number++) {
        struct arrival one = arrival_of(dump, number);
        if (one.time > time || filter->address - one.address >= one.size ||
            !filter_takes_pid(filter, one.pid))
            continue;
        uint64_t *best = number_map_at(&latest, one.pid, 0);
        if (!*best || is_later(one, arrival_of(dump, *best)))
            *best = number;
    }
    drop_moved(dump, time, &latest);
    drop_removed(dump, time, &latest);
    drop_covered(dump, filter->address, time, &latest);
    size_t count = 0;
    listing_begin_list(listing, "code");
    ARRAY_FOR_EACH(entry, &latest.entries)
        if (entry->value) {
            show_arrival(dump, arrival_of(dump, entry->value), filter->address, listing, warnings);
            count++;
        }
    listing_end_list(listing);
    number_map_free(&latest);
    return count;
}
