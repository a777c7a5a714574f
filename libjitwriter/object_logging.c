/*
 * An object becomes one group: its own record, then a load for each function. All is copied before
 * it is looked at, so neither a false address nor a change in mid-call can do harm.
 */
#include "libjitwriter/failure.h"
#include "libjitwriter/object.h"
#include "libjitwriter/writer.h"

#define REQUIRED_OBJECT_FIELDS (offsetof(struct jitwriter_object, size) + sizeof(size_t))
#define MAX_OBJECT_LOADS_SIZE JITDUMP_MAX_OBJECT_SIZE /* of its functions' names and code */
#define ENOUGH_TO_COMPARE 16u

struct object_group {
    struct jitw_copier copier;
    struct jitw_buffer records;
    struct jitdump_object object;
};

static const uint8_t *copied_object(const struct object_group *group)
{
    return group->records.bytes + sizeof group->object;
}

static bool append_copy(struct object_group *group, uintptr_t from, size_t size)
{
    void *place = jitw_extend(&group->records, size);
    if (place && jitw_copy(&group->copier, place, from, size) == 0)
        return true;
    group->records.size -= place ? size : 0;
    return false;
}

/* Relocation changes few bytes, and mostly zeros. Code that differs more is someone else's. */
static bool resembles(const uint8_t *code, const uint8_t *unrelocated, size_t size)
{
    size_t compared = 0, equal = 0;
    for (size_t i = 0; i < size; i++) {
        compared += unrelocated[i] != 0;
        equal += unrelocated[i] != 0 && unrelocated[i] == code[i];
    }
    return compared < ENOUGH_TO_COMPARE || equal >= compared / 2;
}

static bool put_symbol(struct object_group *group, const struct jitw_symbol *symbol,
                       size_t name_size)
{
    struct jitw_buffer *out = &group->records;
    size_t start = out->size;
    struct jitdump_load load = {
        .record = {JITDUMP_ID_LOAD, (uint32_t)(sizeof load + name_size + symbol->size), 0},
        .vma = symbol->address,
        .code_address = symbol->address,
        .code_size = symbol->size,
        .code_index = group->object.first_index + group->object.load_count,
    };
    jitw_put(out, &load, sizeof load);
    void *name = jitw_extend(out, name_size);
    if (name)
        memcpy(name, copied_object(group) + symbol->name, name_size);
    if (name_size <= JITDUMP_MAX_NAME_LENGTH + 1 &&
        append_copy(group, symbol->address, symbol->size) &&
        (!symbol->bytes || resembles(out->bytes + out->size - symbol->size,
                                     copied_object(group) + symbol->bytes, symbol->size)))
        return true;
    out->size = start;
    return false;
}

static int put_symbols(struct object_group *group, const struct jitw_buffer *symbols)
{
    const struct jitw_symbol *list = (const void *)symbols->bytes;
    uintptr_t end = 0;
    size_t tried = 0;
    for (size_t i = 0; i < symbols->size / sizeof *list; i++) {
        if (list[i].address < end)
            continue;
        size_t name_size = strlen((const char *)copied_object(group) + list[i].name) + 1;
        tried += sizeof(struct jitdump_load) + name_size + list[i].size;
        if (tried > MAX_OBJECT_LOADS_SIZE)
            return JITW_FAIL(-E2BIG, "the object's functions are past the limit of %u bytes",
                             MAX_OBJECT_LOADS_SIZE);
        if (put_symbol(group, &list[i], name_size)) {
            end = list[i].address + list[i].size;
            group->object.load_count++;
        }
    }
    return jitw_buffer_status(&group->records);
}

static int put_contents(struct object_group *group, const struct jitw_contents *contents)
{
    if (contents->eh_frame_size &&
        append_copy(group, contents->eh_frame_address, contents->eh_frame_size)) {
        group->object.eh_frame_address = contents->eh_frame_address;
        group->object.eh_frame_size = contents->eh_frame_size;
    }
    group->object.extension = jitw_extension(JITDUMP_SUBTYPE_OBJECT, group->records.size);
    int error = put_symbols(group, &contents->symbols);
    jitw_patch(&group->records, 0, &group->object, sizeof group->object);
    if (!error && contents->claims_functions && !group->object.load_count)
        return JITW_FAIL(-ENOEXEC, "none of the object's functions is where it says; set each "
                                   "section's sh_addr to where the section was loaded");
    return error;
}

static int put_object(struct object_group *group, const struct jitwriter_object *object)
{
    jitw_extend(&group->records, sizeof group->object);
    if (!append_copy(group, (uintptr_t)object->bytes, object->size))
        return group->records.error
                   ? jitw_buffer_status(&group->records)
                   : JITW_FAIL(-EFAULT, "not all %zu bytes of the object can be read",
                               object->size);
    struct jitw_contents contents;
    int error = jitw_read_object((struct jitw_span){copied_object(group), object->size}, &contents);
    if (!error)
        error = put_contents(group, &contents);
    jitw_buffer_free(&contents.symbols);
    return error;
}

static int log_group(struct jitwriter *writer, struct object_group *group, uint64_t time,
                     uint64_t *id)
{
    const struct jitw_buffer *records = &group->records;
    bool is_paused = jitw_is_paused(writer);
    int error = is_paused ? 0 : jitw_reserve_functions(writer, (size_t)group->object.load_count);
    if (!error && !is_paused)
        error = jitw_log_records(writer, records->bytes, records->size, JITW_NO_CODE, time);
    struct jitdump_load load;
    uint32_t last = 0;
    for (size_t at = group->object.extension.record.size; at < records->size;
         at += load.record.size) {
        memcpy(&load, records->bytes + at, sizeof load);
        if (error || is_paused) {
            jitw_note_gap(writer, (uintptr_t)load.code_address, (size_t)load.code_size, time);
            continue;
        }
        last = jitw_enter_function(writer, (uintptr_t)load.code_address, (size_t)load.code_size,
                                   (const char *)records->bytes + at + sizeof load, last);
        writer->functions[last - 1].is_in_object = true;
    }
    *id = last ? group->object.first_index : 0;
    return error;
}

static int log_object(struct jitwriter *writer, const struct jitwriter_object *object, uint64_t *id)
{
    struct object_group group = {
        .object = {.first_index = writer->function_count + 1, .object_size = object->size}};
    int error = jitw_is_paused(writer) ? 0 : jitw_need_dump(writer);
    if (error)
        return error;
    error = jitw_copier_open(&group.copier);
    if (error)
        return JITW_FAIL_SYSTEM(error, "the object", "copy it");
    jitw_buffer_init(&group.records);
    error = put_object(&group, object);
    jitw_copier_close(&group.copier);
    if (!error && group.object.load_count)
        error = log_group(writer, &group, object->timestamp, id);
    jitw_buffer_free(&group.records);
    return error;
}

int jitwriter_add_object(jitwriter *writer, const struct jitwriter_object *object, uint64_t *id)
{
    uint64_t unwanted;
    id = id ? id : &unwanted;
    *id = 0;
    if (!writer)
        return 0;
    if (!object)
        return JITW_FAIL(-EINVAL, "the object is NULL");
    struct jitwriter_object copy;
    int error =
        jitw_copy_struct(&copy, sizeof copy, object, REQUIRED_OBJECT_FIELDS, "jitwriter_object");
    if (error)
        return error;
    if (copy.size > JITDUMP_MAX_OBJECT_SIZE)
        return JITW_FAIL(-E2BIG, "an object of %zu bytes is past the limit of %u", copy.size,
                         JITDUMP_MAX_OBJECT_SIZE);
    jitw_lock(&writer->lock);
    if (!jitw_is_paused(writer))
        error = log_object(writer, &copy, id);
    else if (writer->function_count)
        log_object(writer, &copy, id); /* only to note its gaps */
    jitw_unlock(&writer->lock);
    return error;
}
