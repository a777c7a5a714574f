/* What a writer remembers of each load, so that it can be moved, patched and removed. */
#include "libjitwriter/failure.h"
#include "libjitwriter/writer.h"

#define MAX_FUNCTIONS (UINT32_MAX / 2)

int jitw_reserve_functions(struct jitwriter *writer, size_t count)
{
    if (count <= writer->function_capacity - writer->function_count)
        return 0;
    if (count > MAX_FUNCTIONS - writer->function_count)
        return JITW_FAIL(-E2BIG, "the writer is at its limit of %u functions", MAX_FUNCTIONS);
    size_t capacity = writer->function_capacity ? writer->function_capacity : 256;
    while (capacity < writer->function_count + count)
        capacity *= 2;
    struct jitw_function *functions =
        capacity > SIZE_MAX / sizeof *functions
            ? NULL
            : realloc(writer->functions, capacity * sizeof *functions);
    if (!functions)
        return JITW_FAIL_MEMORY();
    writer->functions = functions;
    if (writer->flags & JITWRITER_PERF_MAP) {
        char **names = realloc(writer->names, capacity * sizeof *names);
        if (!names)
            return JITW_FAIL_MEMORY();
        writer->names = names;
    }
    writer->function_capacity = capacity;
    return 0;
}

uint32_t jitw_enter_function(struct jitwriter *writer, uintptr_t address, size_t size,
                             const char *name, uint64_t kin)
{
    uint32_t id = (uint32_t)++writer->function_count;
    struct jitw_function *function = &writer->functions[id - 1];
    *function = (struct jitw_function){
        .address = address, .size = (uint32_t)size, .newest = id, .next_kin = id};
    if (kin) {
        function->next_kin = writer->functions[kin - 1].next_kin;
        writer->functions[kin - 1].next_kin = id;
    }
    jitw_starts_place(&writer->starts, address, size);
    jitw_note_code(&writer->gaps, address, size);
    if (writer->flags & JITWRITER_PERF_MAP) {
        writer->names[id - 1] = strdup(name);
        if (!writer->names[id - 1])
            jitw_report_later(writer, -ENOMEM, "list every function in the perf map");
        jitw_list_in_perf_map(writer, id - 1);
    }
    return id;
}

void jitw_note_gap(struct jitwriter *writer, uintptr_t address, size_t size, uint64_t time)
{
    if (!jitw_may_cover_code(&writer->gaps, address, size))
        return;
    /* A child's inherited code has names before the child has a dump. */
    if (jitw_is_paused(writer) && !jitw_gaps_wait(&writer->gaps))
        jitw_need_dump(writer);
    jitw_add_gap(writer, (struct jitdump_gap_range){time ? time : jitw_now(writer), address, size});
}

int jitw_check_id(struct jitwriter *writer, uint64_t id)
{
    if (id > writer->function_count)
        return JITW_FAIL(-ENOENT, "this writer has no function with the id %llu",
                         (unsigned long long)id);
    int error = jitw_is_paused(writer) ? 0 : jitw_need_dump(writer);
    if (!error && id && id <= writer->lost_functions)
        return JITW_FAIL(-ENOENT,
                         "function %llu was inherited from a dump that is gone; add it again",
                         (unsigned long long)id);
    return error;
}

int jitw_check_live_id(struct jitwriter *writer, uint64_t id)
{
    int error = jitw_check_id(writer, id);
    if (!error && writer->functions[id - 1].is_removed)
        return JITW_FAIL(-ENOENT, "function %llu has been removed", (unsigned long long)id);
    return error;
}

bool jitw_has_neighbour(struct jitwriter *writer, uintptr_t address, size_t size)
{
    if (!writer->starts.blocks) {
        jitw_starts_begin(&writer->starts);
        for (size_t i = 0; i < writer->function_count; i++) {
            if (!writer->functions[i].is_removed)
                jitw_starts_place(&writer->starts, writer->functions[i].address, 1);
        }
    }
    return !writer->starts.blocks || jitw_starts_any(&writer->starts, address, size);
}
