/* The calls that log. Records are encoded before the lock is taken, and stamped under it. */
#include "libjitwriter/failure.h"
#include "libjitwriter/unwind.h"
#include "libjitwriter/writer.h"

#undef jitwriter_add
#undef jitwriter_add_function
#undef jitwriter_move

#define REQUIRED_FUNCTION_FIELDS offsetof(struct jitwriter_function, read_from)

static const struct jitw_span no_code = {NULL, 0};

static bool is_paused(const struct jitwriter *writer)
{
    return atomic_load_explicit(&writer->paused, memory_order_relaxed);
}

static uint32_t cached_thread_id(void)
{
    struct jitw_thread *thread = jitw_this_thread();
    if (!thread)
        return jitw_thread_id();
    if (!thread->id)
        thread->id = jitw_thread_id();
    return thread->id;
}

/* The time is read under the lock, so that times ascend through the file. */
JITW_FRAMELESS int log_records(struct jitwriter *writer, void *records, size_t size,
                               struct jitw_span code, uint64_t time)
{
    if (!time)
        time = jitwriter_now(writer);
    jitw_stamp_records(records, size, &(struct jitw_stamp){time, writer->pid, cached_thread_id()});
    return jitw_store_add(&writer->store, (struct jitw_span){records, size}, code);
}

static bool reserve_function(struct jitwriter *writer)
{
    if (writer->function_count < writer->function_capacity)
        return true;
    size_t capacity = writer->function_capacity ? 2 * writer->function_capacity : 256;
    if (capacity > SIZE_MAX / sizeof(struct jitw_waiting_move))
        return false;
    struct jitw_function *functions = realloc(writer->functions, capacity * sizeof *functions);
    if (!functions)
        return false;
    writer->functions = functions;
    if (writer->flags & JITWRITER_PERF_MAP) {
        char **names = realloc(writer->names, capacity * sizeof *names);
        if (!names)
            return false;
        writer->names = names;
    }
    writer->function_capacity = capacity;
    return true;
}

JITW_FRAMELESS int log_function(struct jitwriter *writer, const struct jitwriter_function *function,
                                struct jitw_buffer *records, size_t load, uint64_t *id)
{
    int error = jitw_need_dump(writer);
    if (error)
        return error;
    bool is_listed = writer->flags & JITWRITER_PERF_MAP;
    char *name = NULL;
    if (!reserve_function(writer) || (is_listed && !(name = strdup(function->name))))
        return JITW_FAIL_MEMORY();

    uint64_t code_index = writer->function_count + 1;
    jitw_patch(records, load + offsetof(struct jitdump_load, code_index), &code_index,
               sizeof code_index);
    struct jitw_span code = {function->read_from ? function->read_from : function->code,
                             function->size};
    error = log_records(writer, records->bytes, records->size, code, function->timestamp);
    if (error) {
        free(name);
        return error;
    }
    size_t index = writer->function_count++;
    writer->functions[index] =
        (struct jitw_function){(uintptr_t)function->code, (uint32_t)code.size};
    if (is_listed) {
        writer->names[index] = name;
        jitw_list_in_perf_map(writer, index);
    }
    *id = code_index;
    return 0;
}

JITW_FRAMELESS int add_function(struct jitwriter *writer, const struct jitwriter_function *function,
                                uint64_t *id)
{
    if (is_paused(writer))
        return 0;
    struct jitw_buffer records;
    jitw_buffer_init(&records);
    size_t load = 0;
    int error = jitw_put_function(&records, function, &load);
    if (!error) {
        jitw_lock(&writer->lock);
        if (!is_paused(writer))
            error = log_function(writer, function, &records, load, id);
        jitw_unlock(&writer->lock);
    }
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

/* Starts the dump if need be, since only then is it known which inherited functions are in it. */
static int check_id(struct jitwriter *writer, uint64_t id)
{
    if (id > writer->function_count)
        return JITW_FAIL(-ENOENT, "this writer has no function with the id %llu",
                         (unsigned long long)id);
    int error = is_paused(writer) ? 0 : jitw_need_dump(writer);
    if (!error && id && id <= writer->lost_functions)
        return JITW_FAIL(-ENOENT,
                         "function %llu was inherited from a dump that is gone; add it again",
                         (unsigned long long)id);
    return error;
}

static int log_move(struct jitwriter *writer, uint64_t id, uintptr_t address)
{
    struct jitw_function *function = &writer->functions[id - 1];
    if (function->address == address)
        return 0;
    struct jitdump_move move = {
        .record = {.id = JITDUMP_ID_MOVE, .size = sizeof move},
        .vma = address,
        .old_address = function->address,
        .new_address = address,
        .code_size = function->size,
        .code_index = id,
    };
    int error = log_records(writer, &move, sizeof move, no_code, 0);
    if (error)
        return error;
    function->address = address;
    jitw_list_in_perf_map(writer, (size_t)id - 1);
    return 0;
}

/* No function is added during a pause, so one slot for each is enough. */
static int defer_move(struct jitwriter *writer, uint64_t id, uintptr_t address)
{
    if (!writer->waiting_moves)
        writer->waiting_moves = calloc(writer->function_count, sizeof *writer->waiting_moves);
    if (!writer->waiting_moves)
        return JITW_FAIL_MEMORY();
    writer->waiting_moves[id - 1] =
        (struct jitw_waiting_move){++writer->waiting_order, id, address};
    return 0;
}

int jitwriter_move(jitwriter *writer, uint64_t id, const void *code)
{
    if (!writer || id == 0)
        return 0;
    uintptr_t address = (uintptr_t)code;
    jitw_lock(&writer->lock);
    int error = check_id(writer, id);
    if (!error && (!code || writer->functions[id - 1].size > UINTPTR_MAX - address))
        error = JITW_FAIL(-EINVAL, "the new address is NULL, or too high for the code to fit");
    if (!error)
        error = is_paused(writer) ? defer_move(writer, id, address) : log_move(writer, id, address);
    jitw_unlock(&writer->lock);
    return error;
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
        error = check_id(writer, counts[i].id);
    if (!error && !is_paused(writer))
        error = log_records(writer, record.bytes, record.size, no_code, 0);
    jitw_unlock(&writer->lock);
    jitw_buffer_free(&record);
    return error;
}

int jitwriter_pause(jitwriter *writer)
{
    if (!writer)
        return 0;
    jitw_lock(&writer->lock);
    atomic_store(&writer->paused, true);
    jitw_unlock(&writer->lock);
    return 0;
}

static int compare_waiting_moves(const void *left, const void *right)
{
    const struct jitw_waiting_move *a = left, *b = right;
    return (a->order > b->order) - (a->order < b->order);
}

/* In the order in which they were made: the last function to arrive at an address owns it. */
static int log_waiting_moves(struct jitwriter *writer, struct jitw_waiting_move *moves)
{
    size_t count = 0;
    for (size_t i = 0; i < writer->function_count; i++) {
        if (moves[i].order)
            moves[count++] = moves[i];
    }
    qsort(moves, count, sizeof *moves, compare_waiting_moves);
    int last_error = 0;
    for (size_t i = 0; i < count; i++) {
        int error = check_id(writer, moves[i].id);
        if (!error)
            error = log_move(writer, moves[i].id, moves[i].address);
        last_error = error ? error : last_error;
    }
    return last_error;
}

int jitwriter_resume(jitwriter *writer)
{
    if (!writer)
        return 0;
    jitw_lock(&writer->lock);
    atomic_store(&writer->paused, false);
    int error = writer->waiting_moves ? log_waiting_moves(writer, writer->waiting_moves) : 0;
    free(writer->waiting_moves);
    writer->waiting_moves = NULL;
    jitw_unlock(&writer->lock);
    return error;
}
