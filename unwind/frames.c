/* Decides which FDEs describe which load. */
#include "unwind/frames.h"

#include <inttypes.h>

#include "base/number_map.h"
#include "base/search.h"
#include "jitdump/objects.h"
#include "unwind/frames_encode.h"
#include "unwind/frames_parse.h"
#include "unwind/warning_kinds.h"

/* A load with an unwinding record and the loads after it that have none, or an object's loads. */
struct run {
    const struct dump_load *first;
    const struct dump_load *last;
    struct frame_table *table; /* NULL until needed */
    const struct dump_object *object;
};

struct known_dump {
    ARRAY(struct run) runs; /* those with a record have two loads or more */
};

struct frame_reader {
    ARRAY(struct known_dump) dumps;
    struct number_map dump_index; /* by the address of the dump, plus one */
    struct frame_table unshared;
    ARRAY(struct frame) frames;
};

struct frame_reader *frame_reader_create(void)
{
    return memory_zeroed(1, sizeof(struct frame_reader));
}

void frame_reader_destroy(struct frame_reader *reader)
{
    if (!reader)
        return;
    ARRAY_FOR_EACH(known, &reader->dumps) {
        ARRAY_FOR_EACH(run, &known->runs) {
            if (run->table)
                free(run->table->frames.items);
            free(run->table);
        }
        free(known->runs.items);
    }
    free(reader->dumps.items);
    number_map_free(&reader->dump_index);
    free(reader->unshared.frames.items);
    free(reader->frames.items);
    free(reader);
}

static void find_runs(struct known_dump *known, const struct dump *dump)
{
    const struct dump_load *first = NULL;
    ARRAY_FOR_EACH(load, &dump->loads) {
        const struct dump_object *object = dump_object_of(dump, load);
        if (object) {
            first = NULL;
            if (load == &dump->loads.items[object->first_load])
                *ARRAY_PUSH(&known->runs) =
                    (struct run){load, load + object->load_count - 1, .object = object};
        } else if (load->unwind_offset)
            first = load;
        else if (first && load == first + 1)
            *ARRAY_PUSH(&known->runs) = (struct run){.first = first, .last = load};
        else if (first)
            ARRAY_LAST(&known->runs)->last = load;
    }
}

static struct known_dump *know_dump(struct frame_reader *reader, const struct dump *dump)
{
    uint64_t *index = number_map_at(&reader->dump_index, (uintptr_t)dump, 0);
    if (!*index) {
        *ARRAY_PUSH(&reader->dumps) = (struct known_dump){0};
        find_runs(ARRAY_LAST(&reader->dumps), dump);
        *index = reader->dumps.count;
    }
    return &reader->dumps.items[*index - 1];
}

static int compare_load_with_run(const void *key, const void *item)
{
    const struct dump_load *load = key;
    const struct run *run = item;
    return load->offset < run->first->offset ? -1 : load->offset > run->last->offset;
}

static struct run *run_of(const struct known_dump *known, const struct dump_load *load)
{
    if (!known->runs.count)
        return NULL;
    return bsearch(load, known->runs.items, known->runs.count, sizeof(struct run),
                   compare_load_with_run);
}

/* The first frame that starts inside `load`, or NULL. */
static const struct placed_frame *first_inside(const struct frame_table *table,
                                               const struct dump_load *load)
{
    size_t before =
        COUNT_PASSING(table->frames.count, i, table->frames.items[i].address < load->address);
    if (before == table->frames.count)
        return NULL;
    const struct placed_frame *found = &table->frames.items[before];
    return found->address - load->address < load->size ? found : NULL;
}

/* A later load may be new code in old memory, so an earlier record must fit it closely. */
static bool is_served(const struct run *run, const struct dump_load *load)
{
    const struct placed_frame *found = first_inside(run->table, load);
    bool replaces_first = load->address < run->first->address + run->first->size &&
                          run->first->address < load->address + load->size;
    return found && found->address == load->address && found->frame.size <= load->size &&
           load->pid == run->first->pid && !replaces_first;
}

static bool serves_later_load(const struct run *run)
{
    for (const struct dump_load *load = run->first + 1; load <= run->last; load++)
        if (is_served(run, load))
            return true;
    return false;
}

/* Returns false if they are past the limit. */
static bool collect(struct frame_reader *reader, const struct frame_table *table,
                    const struct dump_load *load)
{
    uint64_t encoded_size = 0;
    const struct placed_frame *placed = first_inside(table, load);
    for (; placed && placed < table->frames.items + table->frames.count; placed++) {
        uint64_t offset = placed->address - load->address;
        if (offset >= load->size)
            break;
        struct frame *frame = ARRAY_PUSH(&reader->frames);
        *frame = placed->frame;
        frame->offset = (uint32_t)offset;
        frame->size = (uint32_t)min_u64(frame->size, load->size - offset);
        encoded_size += frame_encoded_bound(frame);
    }
    return encoded_size <= frames_size_limit(load->size);
}

struct frames frames_read(struct frame_reader *reader, const struct dump *dump,
                          const struct dump_load *load, bool is_64_bit, struct warnings *warnings)
{
    struct run *run = run_of(know_dump(reader, dump), load);
    if (run && !run->table) {
        run->table = memory_zeroed(1, sizeof *run->table);
        if (run->object)
            frames_parse_object(dump, run->object, is_64_bit, run->table);
        else
            frames_parse(dump, run->first, is_64_bit, run->table);
    }
    bool is_of_object = run && run->object;
    if (!is_of_object && !load->unwind_offset && !(run && is_served(run, load)))
        return (struct frames){0};
    if (!run)
        frames_parse(dump, load, is_64_bit, &reader->unshared);

    const struct frame_table *table = run ? run->table : &reader->unshared;
    const char *fault = table->fault;
    reader->frames.count = 0;
    if (!collect(reader, table, load))
        fault = "it is past the limit of 1024 bytes and four for each byte of code";
    else if (!is_of_object && table->frames.count && !reader->frames.count && load->size &&
             !(run && serves_later_load(run)))
        fault = "no FDE starts inside the code, so it was encoded for another address";
    if (fault && warnings)
        warnings_add(warnings, &warning_bad_unwind_data, dump->path,
                     load->unwind_offset ? load->unwind_offset : load->offset,
                     "unwinding data of the code at 0x%" PRIx64 ": %s", load->address, fault);
    return (struct frames){reader->frames.items, fault ? 0 : reader->frames.count};
}
