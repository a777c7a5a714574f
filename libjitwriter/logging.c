/* The calls that add. Records are encoded before the lock is taken, and stamped under it. */
#include "libjitwriter/failure.h"
#include "libjitwriter/unwinding/unwind.h"
#include "libjitwriter/writer.h"

#undef jitwriter_add
#undef jitwriter_add_function

#define REQUIRED_FUNCTION_FIELDS offsetof(struct jitwriter_function, read_from)

/* Fills in the link record, which is the first. */
static int link_function(struct jitwriter *writer, const struct jitwriter_function *function,
                         struct jitw_buffer *records)
{
    uint64_t id = function->part_of ? function->part_of : function->patches;
    int error = jitw_check_live_id(writer, id);
    if (error)
        return error;
    const struct jitw_function *earlier = &writer->functions[id - 1];
    if (earlier->is_in_object)
        return JITW_FAIL(-EINVAL, "an object has no parts or patches; remove it and add it again");
    if (function->patches &&
        writer->functions[earlier->newest - 1].address != (uintptr_t)function->code)
        return JITW_FAIL(-EINVAL,
                         "function %llu, which this patches, lies elsewhere; move it first",
                         (unsigned long long)id);
    const uint64_t indexes[] = {writer->function_count + 1, earlier->newest};
    jitw_patch(records, offsetof(struct jitdump_link, code_index), indexes, sizeof indexes);
    return 0;
}

/* perf would stretch this function's mapping over its neighbour, which would lose its name. */
static void spare_neighbours(struct jitwriter *writer, const struct jitwriter_function *function,
                             struct jitw_buffer *records, const struct jitw_group *group)
{
    const uint64_t nothing = 0;
    if (jitw_has_neighbour(writer, (uintptr_t)function->code + function->size, group->mapped_room))
        jitw_patch(records, group->unwind + offsetof(struct jitdump_unwind, mapped_size), &nothing,
                   sizeof nothing);
}

JITW_FRAMELESS int log_function(struct jitwriter *writer, const struct jitwriter_function *function,
                                struct jitw_buffer *records, const struct jitw_group *group,
                                uint64_t *id)
{
    uint64_t kin = function->part_of ? function->part_of : function->patches;
    int error = kin ? link_function(writer, function, records) : jitw_need_dump(writer);
    if (!error)
        error = jitw_reserve_functions(writer, 1);
    if (error)
        return error;
    if (group->mapped_room)
        spare_neighbours(writer, function, records, group);

    uint64_t code_index = writer->function_count + 1;
    jitw_patch(records, group->load + offsetof(struct jitdump_load, code_index), &code_index,
               sizeof code_index);
    struct jitw_span code = {function->read_from ? function->read_from : function->code,
                             function->size};
    error = jitw_log_records(writer, records->bytes, records->size, code, function->timestamp);
    if (error)
        return error;
    uint32_t entered =
        jitw_enter_function(writer, (uintptr_t)function->code, code.size, function->name, kin);
    if (function->patches)
        writer->functions[function->patches - 1].newest = entered;
    else
        *id = entered;
    return 0;
}

JITW_FRAMELESS int add_function(struct jitwriter *writer, const struct jitwriter_function *function,
                                uint64_t *id)
{
    struct jitw_buffer records;
    jitw_buffer_init(&records);
    struct jitw_group group = {0};
    bool is_dropped = jitw_is_paused(writer);
    int error = is_dropped ? 0 : jitw_put_function(&records, function, &group);
    jitw_lock(&writer->lock);
    is_dropped = is_dropped || jitw_is_paused(writer);
    if (!error && !is_dropped)
        error = log_function(writer, function, &records, &group, id);
    /* Without its patch, a function is still the one that it was. */
    if ((error || is_dropped) && !function->patches)
        jitw_note_gap(writer, (uintptr_t)function->code, function->size, function->timestamp);
    jitw_unlock(&writer->lock);
    jitw_buffer_free(&records);
    return error;
}

int jitwriter_add(jitwriter *writer, const char *name, const void *code, size_t size)
{
    if (!writer)
        return 0;
    uint64_t id;
    return add_function(
        writer, &(struct jitwriter_function){.name = name, .code = code, .size = size}, &id);
}

static int copy_function(struct jitwriter_function *copy, const struct jitwriter_function *function)
{
    if (!function)
        return JITW_FAIL(-EINVAL, "the function is NULL");
    return jitw_copy_struct(copy, sizeof *copy, function, REQUIRED_FUNCTION_FIELDS,
                            "jitwriter_function");
}

int jitwriter_add_function(jitwriter *writer, const struct jitwriter_function *function,
                           uint64_t *id)
{
    if (id)
        *id = 0;
    if (!writer)
        return 0;
    struct jitwriter_function copy;
    uint64_t unwanted;
    int error = copy_function(&copy, function);
    if (!error && id)
        *id = copy.patches;
    return error ? error : add_function(writer, &copy, id ? id : &unwanted);
}

size_t jitwriter_room_needed(const struct jitwriter_function *function)
{
    struct jitwriter_function copy;
    if (copy_function(&copy, function) != 0 || !(copy.unwind_step_count || copy.eh_frame_size) ||
        jitw_check_function(&copy) != 0)
        return 0;
    struct jitw_buffer record;
    jitw_buffer_init(&record);
    size_t room = 0;
    int error = jitw_put_unwind(&record, &copy, JITW_MACHINE, &room);
    jitw_buffer_free(&record);
    return error ? 0 : room;
}

int jitwriter_add_entry_counts(jitwriter *writer, const struct jitwriter_entry_count *counts,
                               size_t count)
{
    if (!writer || count == 0)
        return 0;
    if (!counts)
        return JITW_FAIL(-EINVAL, "the counts are NULL");
    struct jitw_buffer record;
    jitw_buffer_init(&record);
    int error = jitw_put_entry_counts(&record, counts, count);
    jitw_lock(&writer->lock);
    for (size_t i = 0; !error && i < count; i++)
        error = jitw_check_id(writer, counts[i].id);
    if (!error && !jitw_is_paused(writer))
        error = jitw_log_records(writer, record.bytes, record.size, JITW_NO_CODE, 0);
    jitw_unlock(&writer->lock);
    jitw_buffer_free(&record);
    return error;
}

int jitwriter_add_source(jitwriter *writer, const char *name, const char *text, size_t size)
{
    if (!writer || jitw_is_paused(writer))
        return 0;
    struct jitw_buffer record;
    jitw_buffer_init(&record);
    int error = jitw_put_source(&record, name, (struct jitw_span){text, size});
    jitw_lock(&writer->lock);
    if (!error && !jitw_is_paused(writer)) {
        error = jitw_need_dump(writer);
        if (!error)
            error = jitw_log_records(writer, record.bytes, record.size, JITW_NO_CODE, 0);
    }
    jitw_unlock(&writer->lock);
    jitw_buffer_free(&record);
    return error;
}
