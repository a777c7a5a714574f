#include "agents/v8/code_log.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "agents/v8/positions.h"
#include "jitdump/layout.h"

const char *code_log_open(struct code_log *log, const char *folder)
{
    if (!heap_open(&log->heap))
        return strerror(errno);
    struct jitwriter_options options = {
        .struct_size = sizeof options, .directory = folder, .mode = JITWRITER_MODE_APPEND};
    if (jitwriter_open(&log->writer, &options) == 0)
        return NULL;
    heap_close(&log->heap);
    return jitwriter_error();
}

void code_log_close(struct code_log *log)
{
    if (!log->writer)
        return;
    jitwriter_close(log->writer);
    log->writer = NULL;
    heap_close(&log->heap);
    blocks_free(&log->ids);
}

static void remember(struct code_log *log, uintptr_t address, uint64_t id)
{
    uint64_t *kept = blocks_add(&log->ids, address, sizeof id);
    if (kept)
        *kept = id;
}

/* `optimised` may be NULL. */
static void add_code(struct code_log *log, struct origins *origins,
                     struct jitwriter_function function, const struct optimised *optimised)
{
    uint64_t id;
    function.struct_size = sizeof function;
    if (optimised)
        positions_describe(origins, &log->heap, optimised, &function);
    int error = jitwriter_add_function(log->writer, &function, &id);
    bool had_positions = function.lines;
    positions_free(&function);
    if (error && had_positions)
        jitwriter_add_function(log->writer, &function, &id);
    remember(log, (uintptr_t)function.code, id);
}

/* An interpreter's frame points to the bytecode that it runs, so that gets a stand-in. */
static uintptr_t logged_address(const struct v8_event *event, uintptr_t address)
{
    if (event->code_type != V8_BYTECODE)
        return address;
    uintptr_t array = heap_bytecode_array(address);
    return array ? (uintptr_t)JITDUMP_STAND_IN_BASE + array : 0;
}

static heap_object function_of(const struct v8_event *event)
{
    bool is_direct_handle = (uintptr_t)event->function & 1;
    return is_direct_handle || !event->function ? (uintptr_t)event->function : *event->function;
}

void code_log_add(struct code_log *log, struct origins *origins, const struct v8_event *event)
{
    static const uint8_t traps[JITDUMP_STAND_IN_SIZE] = {0xcc, 0xcc};
    char *name = strndup(event->name.text, event->name.length);
    struct jitwriter_function function = {.name = name,
                                          .code = (const void *)logged_address(event, event->start),
                                          .size = event->size};
    if (name && event->code_type == V8_BYTECODE) {
        origins_add(origins, &log->heap, function_of(event), name);
        function.size = sizeof traps;
        function.read_from = traps;
    }
    struct optimised optimised;
    bool is_optimised = event->code_type == V8_MACHINE_CODE && event->function &&
                        heap_read_optimised(&log->heap, event->start, &optimised) &&
                        optimised.size == event->size;
    /* The functions that it inlined may be reported after it. */
    struct heap_function own;
    bool can_wait = is_optimised && origins->is_incomplete &&
                    heap_read_function(&log->heap, optimised.function, &own);
    if (name && function.code && !can_wait)
        add_code(log, origins, function, is_optimised ? &optimised : NULL);
    free(name);
}

void code_log_move(struct code_log *log, const struct v8_event *event)
{
    uintptr_t from = logged_address(event, event->start);
    uintptr_t to = logged_address(event, event->new_start);
    const uint64_t *known = blocks_find(&log->ids, from);
    if (!known) {
        blocks_remove(&log->ids, to);
        return;
    }
    uint64_t id = *known;
    blocks_remove(&log->ids, from);
    remember(log, to, id);
    jitwriter_move(log->writer, id, (const void *)to);
}

struct search {
    struct code_log *log;
    struct origins *origins;
};

static void add_if_unreported(uintptr_t start, void *context)
{
    const struct search *search = context;
    struct code_log *log = search->log;
    struct optimised code;
    struct source_function function;
    if (blocks_find(&log->ids, start) || !heap_read_optimised(&log->heap, start, &code) ||
        !origins_find(search->origins, &log->heap, code.function, &function))
        return;
    char *name = optimised_name(&code, &function);
    if (name)
        add_code(log, search->origins,
                 (struct jitwriter_function){
                     .name = name, .code = (const void *)start, .size = code.size},
                 &code);
    free(name);
}

void code_log_add_optimised(struct code_log *log, struct origins *origins,
                            struct v8_isolate *isolate)
{
    void *start;
    size_t size;
    origins->is_incomplete = false;
    v8_get_code_range(isolate, &start, &size);
    heap_find_code(&log->heap, (uintptr_t)start, size, add_if_unreported,
                   &(struct search){log, origins});
}
