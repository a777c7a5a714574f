#include "agents/jvm/compiled.h"

#include <jvmticmlr.h>
#include <stdlib.h>
#include <string.h>

#include "agents/jvm/polled_loop.h"

#define NO_SITE UINT32_MAX
#define PARTS_PER_POSITION 4u

/* HotSpot's list of positions in the code, each with the stack of methods that it stands for. */
static const jvmtiCompiledMethodLoadInlineRecord *find_positions(const void *compile_info)
{
    static const jvmtiCompiledMethodLoadInlineRecord none;
    for (const jvmtiCompiledMethodLoadRecordHeader *record = compile_info; record;
         record = record->next)
        if (record->kind == JVMTI_CMLR_INLINE_INFO &&
            record->majorinfoversion == JVMTI_CMLR_MAJOR_VERSION_1)
            return (const jvmtiCompiledMethodLoadInlineRecord *)record;
    return &none;
}

/* Makes room for the worst case, so that nothing moves or fails later. */
static bool allocate(struct compiled *compiled, const jvmtiCompiledMethodLoadInlineRecord *record)
{
    size_t positions = 1 + PARTS_PER_POSITION * (size_t)record->numpcs;
    size_t frames = 1;
    for (jint i = 0; i < record->numpcs; i++)
        frames += (size_t)record->pcinfo[i].numstackframes;
    compiled->methods = malloc(frames * sizeof *compiled->methods);
    compiled->nodes = malloc(frames * sizeof *compiled->nodes);
    compiled->sites = malloc(frames * sizeof *compiled->sites);
    compiled->ranges = malloc(positions * sizeof *compiled->ranges);
    compiled->lines = malloc(positions * sizeof *compiled->lines);
    return compiled->methods && compiled->nodes && compiled->sites && compiled->ranges &&
           compiled->lines;
}

static const struct method *find_method(struct compiled *compiled, jmethodID id)
{
    for (size_t i = 0; i < compiled->method_count; i++)
        if (compiled->methods[i].id == id)
            return &compiled->methods[i];
    struct method *method = &compiled->methods[compiled->method_count];
    if (!method_describe(compiled->jvmti, id, method))
        return NULL;
    compiled->method_count++;
    return method;
}

/* Calls of one method from one line are one site. */
static uint32_t find_call(struct compiled *compiled, uint32_t parent, jint bytecode_index,
                          jmethodID callee_id)
{
    struct site_node *nodes = compiled->nodes;
    const struct method *caller = nodes[parent].method;
    uint32_t line = method_line_at(caller, bytecode_index);
    for (uint32_t child = nodes[parent].first_child; child; child = nodes[child].next_sibling)
        if (nodes[child].method->id == callee_id && compiled->sites[child - 1].call_line == line)
            return child;

    const struct method *callee = find_method(compiled, callee_id);
    if (!callee)
        return NO_SITE;
    uint32_t site = (uint32_t)++compiled->function.inline_site_count;
    compiled->sites[site - 1] = (struct jitwriter_inline_site){
        .parent = parent,
        .call_line = line,
        .call_file = caller->file ? caller->file : "",
        .name = callee->name,
    };
    nodes[site] = (struct site_node){.method = callee, .next_sibling = nodes[parent].first_child};
    nodes[parent].first_child = site;
    return site;
}

/* A position lists its methods from the innermost out. */
static uint32_t find_site(struct compiled *compiled, const PCStackInfo *position)
{
    uint32_t site = position->numstackframes > 0 ? 0 : NO_SITE;
    for (jint frame = position->numstackframes - 1; frame > 0 && site != NO_SITE; frame--)
        site = find_call(compiled, site, position->bcis[frame], position->methods[frame - 1]);
    return site;
}

static void add_line(struct compiled *compiled, uint32_t offset, uint32_t line, const char *file)
{
    struct jitwriter_line entry = {.offset = offset, .line = line, .file = line ? file : ""};
    size_t *count = &compiled->function.line_count;
    struct jitwriter_line last = *count ? compiled->lines[*count - 1] : (struct jitwriter_line){0};
    if (last.line != line || (line && last.file != file))
        compiled->lines[(*count)++] = entry;
}

static void add_range(struct compiled *compiled, uint32_t start, uint32_t end, uint32_t site)
{
    size_t *count = &compiled->function.inline_range_count;
    struct jitwriter_inline_range *ranges = compiled->ranges;
    if (*count && ranges[*count - 1].site == site &&
        ranges[*count - 1].offset + ranges[*count - 1].size == start)
        ranges[*count - 1].size += end - start;
    else
        ranges[(*count)++] = (struct jitwriter_inline_range){start, end - start, site};
}

/* A line of an inline site's method. Either may be unknown, and is then 0. */
struct place {
    uint32_t site;
    uint32_t line;
};

static struct place find_place(struct compiled *compiled, const PCStackInfo *position)
{
    uint32_t site = find_site(compiled, position);
    if (site == NO_SITE)
        return (struct place){0, 0};
    return (struct place){site, method_line_at(compiled->nodes[site].method, position->bcis[0])};
}

/* A site's number is higher than its parent's. */
static struct place common_place(const struct compiled *compiled, struct place a, struct place b)
{
    while (a.site != b.site) {
        struct place *inner = a.site > b.site ? &a : &b;
        const struct jitwriter_inline_site *call = &compiled->sites[inner->site - 1];
        *inner = (struct place){call->parent, call->call_line};
    }
    return (struct place){a.site, a.line == b.line ? a.line : 0};
}

/* Gives a place to the code from where the last part ended. */
static void add_part(struct compiled *compiled, uint32_t end, struct place place)
{
    uint32_t start = compiled->described;
    if (end <= start)
        return;
    add_line(compiled, start, place.line, compiled->nodes[place.site].method->file);
    if (place.site != 0)
        add_range(compiled, start, end, place.site);
    compiled->described = end;
}

/* 0 for a position outside the code. */
static uint32_t offset_of(const struct compiled *compiled, const PCStackInfo *position)
{
    uintptr_t offset = (uintptr_t)position->pc - (uintptr_t)compiled->function.code;
    return offset <= compiled->function.size ? (uint32_t)offset : 0;
}

/* A position describes the code that ends at it: for a call, it is the return address. */
static void add_positions(struct compiled *compiled,
                          const jvmtiCompiledMethodLoadInlineRecord *record, bool is_sparse)
{
    uint32_t size = (uint32_t)compiled->function.size, start = 0;
    struct place previous = {0, 0};
    for (jint i = 0; i < record->numpcs; i++) {
        uint32_t end = offset_of(compiled, &record->pcinfo[i]);
        if (end <= start)
            continue;
        struct place place = find_place(compiled, &record->pcinfo[i]);
        struct code_range loop = {end, end};
        struct place in_loop = {place.site, 0};
        if (is_sparse) {
            uint32_t next =
                i + 1 < record->numpcs ? offset_of(compiled, &record->pcinfo[i + 1]) : size;
            if (next > end)
                loop =
                    polled_loop(compiled->function.code, end, (struct code_range){start, next - 1});
            add_part(compiled, loop.start < end ? loop.start : end - 1,
                     common_place(compiled, previous, place));
            add_part(compiled, end - 1, in_loop);
        }
        add_part(compiled, end, place);
        add_part(compiled, loop.end, in_loop);
        previous = place;
        start = end;
    }
    /* What is left are stubs for calls and exceptions. */
    add_part(compiled, size, (struct place){0, 0});
}

bool compiled_describe(struct compiled *compiled, jvmtiEnv *jvmti, jmethodID id, const void *code,
                       size_t size, const void *compile_info, bool is_sparse)
{
    *compiled = (struct compiled){.jvmti = jvmti};
    const jvmtiCompiledMethodLoadInlineRecord *record = find_positions(compile_info);
    if (!allocate(compiled, record) || !method_describe(jvmti, id, compiled->methods))
        return false;
    compiled->method_count = 1;
    const struct method *method = compiled->methods;
    compiled->nodes[0] = (struct site_node){.method = method};
    compiled->function = (struct jitwriter_function){
        .struct_size = sizeof compiled->function,
        .name = method->name,
        .code = code,
        .size = size,
        .lines = compiled->lines,
        .inline_sites = compiled->sites,
        .inline_ranges = compiled->ranges,
    };
    add_positions(compiled, record, is_sparse);
    return true;
}

void compiled_release(struct compiled *compiled)
{
    for (size_t i = 0; i < compiled->method_count; i++)
        method_release(compiled->jvmti, &compiled->methods[i]);
    free(compiled->methods);
    free(compiled->nodes);
    free(compiled->sites);
    free(compiled->ranges);
    free(compiled->lines);
}
