/* Moves and removals, and the pause that makes them wait. */

#include "libjitwriter/failure.h"
#include "libjitwriter/writer.h"

#undef jitwriter_move
#undef jitwriter_remove

static int log_move(struct jitwriter *writer, uint64_t id, uintptr_t address, uint64_t time)
{
    id = writer->functions[id - 1].newest;
    struct jitw_function *function = &writer->functions[id - 1];
    if (function->address == address || function->is_removed)
        return 0;
    struct jitdump_move move = {
        .record = {.id = JITDUMP_ID_MOVE, .size = sizeof move},
        .vma = address,
        .old_address = function->address,
        .new_address = address,
        .code_size = function->size,
        .code_index = id,
    };
    int error = jitw_log_records(writer, &move, sizeof move, JITW_NO_CODE, time);
    if (error)
        return error;
    jitw_starts_forget(&writer->starts, function->address, 1);
    jitw_starts_place(&writer->starts, address, function->size);
    jitw_note_code(&writer->gaps, address, function->size);
    function->address = address;
    jitw_list_in_perf_map(writer, (size_t)id - 1);
    return 0;
}

/* No function is added during a pause, so one slot for each is enough. */
static int defer_move(struct jitwriter *writer, uint64_t id, uintptr_t address, uint64_t time)
{
    if (!writer->waiting_moves)
        writer->waiting_moves = calloc(writer->function_count, sizeof *writer->waiting_moves);
    if (!writer->waiting_moves)
        return JITW_FAIL_MEMORY();
    writer->waiting_moves[id - 1] =
        (struct jitw_waiting_move){++writer->waiting_order, id, address, time};
    return 0;
}

static int check_move(struct jitwriter *writer, uint64_t id, uintptr_t address)
{
    int error = jitw_check_live_id(writer, id);
    if (error)
        return error;
    const struct jitw_function *function = &writer->functions[writer->functions[id - 1].newest - 1];
    if (function->is_in_object)
        return JITW_FAIL(-EINVAL, "an object cannot move; remove it and add it again");
    if (!address || function->size > UINTPTR_MAX - address)
        return JITW_FAIL(-EINVAL, "the new address is NULL, or too high for the code to fit");
    return 0;
}

static int move_function(struct jitwriter *writer, uint64_t id, uintptr_t address)
{
    uint64_t time = jitw_now(writer);
    bool is_paused = jitw_is_paused(writer);
    int error =
        is_paused ? defer_move(writer, id, address, time) : log_move(writer, id, address, time);
    const struct jitw_function *function = &writer->functions[writer->functions[id - 1].newest - 1];
    /* A move that waits may never be logged. If it is, it lies over this gap. */
    if ((error || is_paused) && function->address != address)
        jitw_note_gap(writer, address, function->size, time);
    if (is_paused)
        jitw_note_code(&writer->gaps, address, function->size);
    return error;
}

int jitwriter_move(jitwriter *writer, uint64_t id, const void *code)
{
    if (!writer || id == 0)
        return 0;
    jitw_lock(&writer->lock);
    int error = check_move(writer, id, (uintptr_t)code);
    if (!error)
        error = move_function(writer, id, (uintptr_t)code);
    jitw_unlock(&writer->lock);
    return error;
}

static int log_removal(struct jitwriter *writer, uint64_t id, uint64_t time)
{
    struct jitw_buffer record;
    jitw_buffer_init(&record);
    struct jitdump_removal removal = {.count = 0};
    jitw_extend(&record, sizeof removal);
    uint64_t kin = id;
    do {
        jitw_put(&record, &kin, sizeof kin);
        removal.count++;
        kin = writer->functions[kin - 1].next_kin;
    } while (kin != id);
    removal.extension = jitw_extension(JITDUMP_SUBTYPE_REMOVAL, record.size);
    jitw_patch(&record, 0, &removal, sizeof removal);
    int error = jitw_buffer_status(&record);
    if (!error)
        error = jitw_log_records(writer, record.bytes, record.size, JITW_NO_CODE, time);
    jitw_buffer_free(&record);
    return error;
}

static void mark_removed(struct jitwriter *writer, uint64_t id)
{
    for (struct jitw_function *kin = &writer->functions[id - 1]; !kin->is_removed;
         kin = &writer->functions[kin->next_kin - 1]) {
        kin->is_removed = true;
        jitw_starts_forget(&writer->starts, kin->address, 1);
    }
}

int jitwriter_remove_since(jitwriter *writer, uint64_t id, uint64_t time)
{
    if (!writer || id == 0)
        return 0;
    jitw_lock(&writer->lock);
    time = jitw_after_fork(writer, time ? time : jitw_now(writer));
    int error = jitw_check_live_id(writer, id);
    if (!error)
        error = jitw_is_paused(writer) ? defer_move(writer, id, 0, time)
                                       : log_removal(writer, id, time);
    if (!error)
        mark_removed(writer, id);
    jitw_unlock(&writer->lock);
    return error;
}

int jitwriter_remove(jitwriter *writer, uint64_t id)
{
    return jitwriter_remove_since(writer, id, 0);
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
        uint64_t time = jitw_after_fork(writer, moves[i].time);
        int error = jitw_check_id(writer, moves[i].id);
        if (!error)
            error = moves[i].address ? log_move(writer, moves[i].id, moves[i].address, time)
                                     : log_removal(writer, moves[i].id, time);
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
    if (!error)
        jitw_log_gaps(writer); /* or else the next call tries again */
    jitw_unlock(&writer->lock);
    return error;
}
