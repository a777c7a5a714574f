#include "libjitwriter/records.h"

#include "libjitwriter/failure.h"
#include "libjitwriter/gaps.h"
#include "libjitwriter/unwinding/unwind.h"

static int put_name(struct jitw_buffer *out, const char *name)
{
    size_t length = strnlen(name, JITDUMP_MAX_NAME_LENGTH + 1);
    if (length > JITDUMP_MAX_NAME_LENGTH)
        return JITW_FAIL(-E2BIG, "the name that starts \"%.40s\" is past the limit of %u bytes",
                         name, JITDUMP_MAX_NAME_LENGTH);
    jitw_put(out, name, length + 1);
    return 0;
}

static int check_inline_sites(const struct jitwriter_function *function)
{
    if (function->inline_site_count > JITDUMP_MAX_RECORD_SIZE / sizeof(struct jitdump_inline_site))
        return JITW_FAIL(-E2BIG, "%zu inline sites do not fit in a record",
                         function->inline_site_count);
    struct jitw_buffer scratch;
    jitw_buffer_init(&scratch);
    uint16_t *depths = jitw_extend(&scratch, (function->inline_site_count + 1) * sizeof *depths);
    if (!depths)
        return JITW_FAIL_MEMORY();

    int error = 0;
    depths[0] = 0;
    for (size_t i = 0; !error && i < function->inline_site_count; i++) {
        const struct jitwriter_inline_site *site = &function->inline_sites[i];
        if (site->parent > i)
            error = JITW_FAIL(-EINVAL, "inline_sites[%zu]: its parent does not come before it", i);
        else if (!site->name || !*site->name)
            error = JITW_FAIL(-EINVAL, "inline_sites[%zu]: it has no name", i);
        else if (depths[site->parent] == JITDUMP_MAX_INLINE_DEPTH)
            error = JITW_FAIL(-E2BIG, "inline_sites[%zu]: it is past the limit of %u levels", i,
                              JITDUMP_MAX_INLINE_DEPTH);
        else
            depths[i + 1] = (uint16_t)(depths[site->parent] + 1);
    }
    jitw_buffer_free(&scratch);
    return error;
}

static int put_inline_ranges(struct jitw_buffer *out, const struct jitwriter_function *function,
                             uint32_t *count)
{
    uint64_t end = 0;
    for (size_t i = 0; i < function->inline_range_count; i++) {
        const struct jitwriter_inline_range *range = &function->inline_ranges[i];
        if (range->offset < end)
            return JITW_FAIL(-EINVAL, "inline_ranges[%zu]: it starts before the one before ends",
                             i);
        end = (uint64_t)range->offset + range->size;
        if (end > function->size)
            return JITW_FAIL(-EINVAL, "inline_ranges[%zu]: it runs past the end of the code", i);
        if (range->site > function->inline_site_count)
            return JITW_FAIL(-EINVAL, "inline_ranges[%zu]: there is no such site", i);
        if (range->size && range->site) {
            struct jitdump_inline_range stored = {range->offset, range->size, range->site};
            jitw_put(out, &stored, sizeof stored);
            ++*count;
        }
    }
    return 0;
}

/* Adds the sites' strings, and fills in the sites, whose place is at `sites`. */
static int put_inline_strings(struct jitw_buffer *out, const struct jitwriter_function *function,
                              size_t sites)
{
    size_t strings = out->size;
    struct jitdump_inline_site stored = {0};
    const char *last_file = NULL;
    int error = 0;
    for (size_t i = 0; !error && i < function->inline_site_count; i++) {
        const struct jitwriter_inline_site *site = &function->inline_sites[i];
        const char *file = site->call_file ? site->call_file : "";
        stored.parent = site->parent;
        stored.call_line = site->call_line;
        stored.name = (uint32_t)(out->size - strings);
        error = put_name(out, site->name);
        if (!error && (!last_file || strcmp(file, last_file) != 0)) {
            stored.call_file = (uint32_t)(out->size - strings);
            error = put_name(out, file);
            last_file = file;
        }
        jitw_patch(out, sites + i * sizeof stored, &stored, sizeof stored);
    }
    return error;
}

static int put_inline_tree(struct jitw_buffer *out, const struct jitwriter_function *function)
{
    int error = check_inline_sites(function);
    if (error)
        return error;
    struct jitdump_inline_tree tree = {.code_address = (uintptr_t)function->code,
                                       .site_count = (uint32_t)function->inline_site_count};
    size_t record = out->size;
    jitw_extend(out, sizeof tree + tree.site_count * sizeof(struct jitdump_inline_site));
    error = put_inline_ranges(out, function, &tree.range_count);
    if (error || tree.range_count == 0) {
        out->size = record;
        return error;
    }
    size_t strings = out->size;
    error = put_inline_strings(out, function, record + sizeof tree);
    tree.strings_size = (uint32_t)(out->size - strings);
    tree.extension = jitw_extension(JITDUMP_SUBTYPE_INLINE_TREE, out->size - record);
    jitw_patch(out, record, &tree, sizeof tree);
    return error;
}

static const char *fault_of_line(const struct jitwriter_function *function, size_t index,
                                 const char *file)
{
    const struct jitwriter_line *line = &function->lines[index];
    if (index && line->offset < line[-1].offset)
        return "its offset is lower than the one before; sort the lines by offset";
    if (line->offset > function->size)
        return "it is past the end of the code";
    if (line->line > INT32_MAX || line->column > INT32_MAX)
        return "its line or column is past 2147483647";
    if (line->line && !*file)
        return "it has no file";
    if ((unsigned char)file[0] == 0xff && !file[1])
        return "its file is the byte 0xff, which the format reserves";
    return NULL;
}

static int put_line(struct jitw_buffer *out, struct jitdump_debug *debug, size_t offset,
                    const struct jitwriter_line *line)
{
    struct jitdump_debug_entry entry = {debug->code_address + offset, (int32_t)line->line,
                                        (int32_t)line->column};
    jitw_put(out, &entry, sizeof entry);
    debug->entry_count++;
    return put_name(out, line->file);
}

static int put_lines(struct jitw_buffer *out, const struct jitwriter_function *function)
{
    if (function->line_count >= JITDUMP_MAX_LINE_ENTRIES)
        return JITW_FAIL(-E2BIG, "%zu lines are past the limit of %u", function->line_count,
                         JITDUMP_MAX_LINE_ENTRIES - 1);
    struct jitdump_debug debug = {.record.id = JITDUMP_ID_DEBUG,
                                  .code_address = (uintptr_t)function->code};
    size_t record = out->size;
    jitw_extend(out, sizeof debug);

    struct jitwriter_line last = {.file = ""};
    const char *file = "";
    for (size_t i = 0; i < function->line_count; i++) {
        const struct jitwriter_line *line = &function->lines[i];
        file = line->file ? line->file : file;
        const char *fault = fault_of_line(function, i, file);
        if (fault)
            return JITW_FAIL(-EINVAL, "lines[%zu]: %s", i, fault);
        size_t end = i + 1 < function->line_count ? line[1].offset : function->size;
        if (end == line->offset || (!line->line && !last.line))
            continue;
        /* An empty name would end the file table that perf makes, so "no source" keeps the last. */
        last = (struct jitwriter_line){line->offset, line->line, line->line ? line->column : 0,
                                       line->line ? file : last.file};
        int error = put_line(out, &debug, last.offset, &last);
        if (error)
            return error;
    }
    if (debug.entry_count == 0) {
        out->size = record;
        return 0;
    }
    /* perf ends its table at the last entry, which therefore has to be at the end of the code. */
    int error = put_line(out, &debug, function->size, &last);
    debug.record.size = (uint32_t)(out->size - record);
    jitw_patch(out, record, &debug, sizeof debug);
    return error;
}

int jitw_check_function(const struct jitwriter_function *function)
{
    if (function->size > JITDUMP_MAX_RECORD_SIZE)
        return JITW_FAIL(-E2BIG, "%zu bytes of code are past the limit of %u", function->size,
                         JITDUMP_MAX_RECORD_SIZE);
    if (function->size == 0)
        return JITW_FAIL(-EINVAL, "the function's size is 0");
    if (function->size > UINTPTR_MAX - (uintptr_t)function->code)
        return JITW_FAIL(-EINVAL, "the code runs past the end of the address space");
    if ((function->line_count && !function->lines) ||
        (function->inline_site_count && !function->inline_sites) ||
        (function->inline_range_count && !function->inline_ranges) ||
        (function->unwind_step_count && !function->unwind_steps) ||
        (function->eh_frame_size && !function->eh_frame))
        return JITW_FAIL(-EINVAL, "one of the function's arrays has a size, but is NULL");
    return 0;
}

static int put_link(struct jitw_buffer *out, const struct jitwriter_function *function)
{
    if (function->part_of && function->patches)
        return JITW_FAIL(-EINVAL, "give part_of or patches, not both; a patched part stays a part");
    struct jitdump_link link = {
        .extension = jitw_extension(JITDUMP_SUBTYPE_LINK, sizeof link),
        .relation = function->part_of ? JITDUMP_LINK_PART : JITDUMP_LINK_PATCH,
    };
    jitw_put(out, &link, sizeof link);
    return 0;
}

static int put_unwinding(struct jitw_buffer *out, const struct jitwriter_function *function,
                         struct jitw_group *group)
{
    size_t room = 0;
    group->unwind = out->size;
    int error = jitw_put_unwind(out, function, JITW_MACHINE, &room);
    group->mapped_room = function->room_after >= room ? room : 0;
    return error;
}

int jitw_put_function(struct jitw_buffer *out, const struct jitwriter_function *function,
                      struct jitw_group *group)
{
    if (!function->name || !*function->name)
        return JITW_FAIL(-EINVAL, "the function has no name");
    if (!function->code)
        return JITW_FAIL(-EINVAL, "the function's code is NULL");
    int error = jitw_check_function(function);
    if (!error && (function->part_of || function->patches))
        error = put_link(out, function);
    /* The tree goes first and the lines last, so that any reader pairs those with the load. */
    if (!error && (function->inline_site_count || function->inline_range_count))
        error = put_inline_tree(out, function);
    if (!error && (function->unwind_step_count || function->eh_frame_size))
        error = put_unwinding(out, function, group);
    if (!error && function->line_count)
        error = put_lines(out, function);
    if (error)
        return error;

    size_t load = group->load = out->size;
    jitw_extend(out, sizeof(struct jitdump_load));
    error = put_name(out, function->name);
    if (error)
        return error;
    if (!out->error && function->size > JITDUMP_MAX_RECORD_SIZE - out->size)
        out->error = -E2BIG;
    struct jitdump_load record = {
        .record = {.id = JITDUMP_ID_LOAD, .size = (uint32_t)(out->size - load + function->size)},
        .vma = (uintptr_t)function->code,
        .code_address = (uintptr_t)function->code,
        .code_size = function->size,
    };
    jitw_patch(out, load, &record, sizeof record);
    return jitw_buffer_status(out);
}

int jitw_put_entry_counts(struct jitw_buffer *out, const struct jitwriter_entry_count *counts,
                          size_t count)
{
    struct jitdump_entry_counts record = {.count = count};
    if (count > (JITDUMP_MAX_RECORD_SIZE - sizeof record) / sizeof(struct jitdump_entry_count))
        return JITW_FAIL(-E2BIG, "%zu entry counts do not fit in a record; split them", count);
    record.extension = jitw_extension(JITDUMP_SUBTYPE_ENTRY_COUNTS,
                                      sizeof record + count * sizeof(struct jitdump_entry_count));
    jitw_put(out, &record, sizeof record);
    for (size_t i = 0; i < count; i++) {
        struct jitdump_entry_count stored = {counts[i].address,
                                             counts[i].id ? counts[i].id : JITDUMP_NO_CODE_INDEX,
                                             counts[i].entries};
        jitw_put(out, &stored, sizeof stored);
    }
    return jitw_buffer_status(out);
}

int jitw_put_source(struct jitw_buffer *out, const char *name, struct jitw_span text)
{
    if (!name || !*name)
        return JITW_FAIL(-EINVAL, "the source has no name");
    if (!text.bytes)
        return JITW_FAIL(-EINVAL, "the source's text is NULL");
    if (text.size > JITDUMP_MAX_SOURCE_SIZE)
        return JITW_FAIL(-E2BIG, "%zu bytes of source text are past the limit of %u", text.size,
                         JITDUMP_MAX_SOURCE_SIZE);
    struct jitdump_source source = {.text_size = text.size};
    jitw_extend(out, sizeof source);
    int error = put_name(out, name);
    if (error)
        return error;
    jitw_put(out, text.bytes, text.size);
    source.extension = jitw_extension(JITDUMP_SUBTYPE_SOURCE, out->size);
    jitw_patch(out, 0, &source, sizeof source);
    return jitw_buffer_status(out);
}

void jitw_put_preamble(struct jitw_buffer *out, const struct jitw_stamp *stamp, bool counter_time)
{
    struct jitdump_header header = {
        .magic = JITDUMP_MAGIC,
        .version = JITDUMP_FORMAT_VERSION,
        .size = sizeof header,
        .elf_machine = JITW_MACHINE,
        .pid = stamp->pid,
        .timestamp = stamp->time,
        .flags = counter_time ? JITDUMP_FLAG_COUNTER_TIME : 0,
    };
    const struct jitdump_gap_range outline[JITW_OUTLINE_RANGES] = {{0}};
    struct jitdump_extension producer = jitw_extension(
        JITDUMP_SUBTYPE_PRODUCER, sizeof producer + sizeof JITW_PRODUCER_NAME + sizeof outline);
    producer.record.timestamp = stamp->time;
    jitw_put(out, &header, sizeof header);
    jitw_put(out, &producer, sizeof producer);
    jitw_put(out, JITW_PRODUCER_NAME, sizeof JITW_PRODUCER_NAME);
    jitw_put(out, outline, sizeof outline);
}

void jitw_stamp_records(void *records, size_t size, const struct jitw_stamp *stamp)
{
    struct jitdump_record record;
    for (size_t offset = 0; offset < size; offset += record.size) {
        uint8_t *bytes = (uint8_t *)records + offset;
        memcpy(&record, bytes, sizeof record);
        memcpy(bytes + offsetof(struct jitdump_record, timestamp), &stamp->time,
               sizeof stamp->time);
        /* A move has these two fields where a load has them. */
        if (record.id == JITDUMP_ID_LOAD || record.id == JITDUMP_ID_MOVE) {
            memcpy(bytes + offsetof(struct jitdump_load, pid), &stamp->pid, sizeof stamp->pid);
            memcpy(bytes + offsetof(struct jitdump_load, tid), &stamp->tid, sizeof stamp->tid);
        }
    }
}
