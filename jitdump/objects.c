#include "jitdump/objects.h"

#include "base/search.h"
#include "jitdump/record.h"

const struct dump_object *dump_object_of(const struct dump *dump, const struct dump_load *load)
{
    const struct dump_object *objects = dump->objects.items;
    size_t number = (size_t)(load - dump->loads.items);
    size_t before = COUNT_PASSING(dump->objects.count, i, objects[i].first_load <= number);
    const struct dump_object *last = before ? &objects[before - 1] : NULL;
    return last && number - last->first_load < last->load_count ? last : NULL;
}

bool dump_read_object(const struct dump *dump, const struct dump_object *object,
                      struct object_contents *contents)
{
    struct dump_record record;
    if (!dump_record_at(dump, object->offset, RECORD_OBJECT, &record))
        return false;
    contents->elf = cursor_slice(&record.rest, record.object.size, 1);
    contents->eh_frame = cursor_slice(&record.rest, record.object.eh_frame_size, 1);
    contents->eh_frame_address = record.object.eh_frame_address;
    return true;
}
