/* The field numbers are those of profile.proto. An id there is our index plus one. */
#include <zlib.h>

#include "base/leb128.h"
#include "report/definitions.h"
#include "report/export/exports.h"

enum profile_field {
    PROFILE_SAMPLE_TYPE = 1,
    PROFILE_SAMPLE = 2,
    PROFILE_MAPPING = 3,
    PROFILE_LOCATION = 4,
    PROFILE_FUNCTION = 5,
    PROFILE_STRING = 6,
    PROFILE_TIME = 9,
    PROFILE_DURATION = 10,
    PROFILE_PERIOD_TYPE = 11,
    PROFILE_PERIOD = 12,
};

enum inner_field {
    VALUE_TYPE = 1,
    VALUE_UNIT = 2,
    SAMPLE_LOCATIONS = 1,
    SAMPLE_VALUES = 2,
    SAMPLE_LABEL = 3,
    LABEL_KEY = 1,
    LABEL_STRING = 2,
    LABEL_NUMBER = 3,
    ITEM_ID = 1, /* of a mapping, a location or a function */
    MAPPING_FILE = 5,
    MAPPING_BUILD_ID = 6,
    MAPPING_HAS_FUNCTIONS = 7,
    MAPPING_HAS_INLINED_FRAMES = 10,
    LOCATION_MAPPING = 2,
    LOCATION_LINE = 4,
    LINE_FUNCTION = 1,
    LINE_NUMBER = 2,
    FUNCTION_NAME = 2,
    FUNCTION_SYSTEM_NAME = 3,
    FUNCTION_FILE = 4,
    FUNCTION_START_LINE = 5,
};

enum wire_type {
    WIRE_NUMBER = 0,
    WIRE_BYTES = 2,
};

#define CHUNK (64u << 10)
#define GZIP_WINDOW_BITS (MAX_WBITS + 16)
#define GZIP_LEVEL 3
#define GZIP_MEMORY_LEVEL 8

struct encoder {
    const struct profile *profile;
    enum grouping grouping;
    FILE *out;
    z_stream gzip;
    /* The messages being built, by how deeply they are nested. */
    struct buffer top, item, part;
    struct string_set words;     /* ours, which follow the profile's strings */
    struct number_map functions; /* pprof's have one file each: by function and file, the id */
    bool *is_used;               /* by location */
};

static void put_number(struct buffer *message, unsigned field, uint64_t value)
{
    if (!value)
        return;
    buffer_uleb128(message, field << 3 | WIRE_NUMBER);
    buffer_uleb128(message, value);
}

static void put_bytes(struct buffer *message, unsigned field, const void *bytes, size_t size)
{
    buffer_uleb128(message, field << 3 | WIRE_BYTES);
    buffer_uleb128(message, size);
    buffer_bytes(message, bytes, size);
}

/* Leaves `inner` empty, for the next one. */
static void put_message(struct buffer *message, unsigned field, struct buffer *inner)
{
    put_bytes(message, field, inner->items, inner->count);
    inner->count = 0;
}

static void compress_top(struct encoder *encoder, int flush)
{
    uint8_t chunk[CHUNK];
    encoder->gzip.next_in = encoder->top.items;
    encoder->gzip.avail_in = (uInt)encoder->top.count;
    do {
        encoder->gzip.next_out = chunk;
        encoder->gzip.avail_out = sizeof chunk;
        deflate(&encoder->gzip, flush);
        fwrite(chunk, 1, sizeof chunk - encoder->gzip.avail_out, encoder->out);
    } while (!encoder->gzip.avail_out);
    encoder->top.count = 0;
}

static void end_item(struct encoder *encoder, enum profile_field field)
{
    put_message(&encoder->top, field, &encoder->item);
    if (encoder->top.count >= CHUNK)
        compress_top(encoder, Z_NO_FLUSH);
}

static uint64_t word(struct encoder *encoder, const char *text)
{
    return encoder->profile->strings.strings.count + string_set_add(&encoder->words, text);
}

static void add_value_type(struct encoder *encoder, enum profile_field field, bool is_period)
{
    bool is_time = is_period && encoder->profile->period_is_time;
    const char *event = profile_text(encoder->profile, encoder->profile->event);
    const char *clock = strcmp(event, "wall-clock") == 0 ? "wall" : "cpu";
    put_number(&encoder->item, VALUE_TYPE,
               is_period && !is_time ? encoder->profile->event
                                     : word(encoder, is_time ? clock : "samples"));
    put_number(&encoder->item, VALUE_UNIT, word(encoder, is_time ? "nanoseconds" : "count"));
    end_item(encoder, field);
}

static void add_label(struct encoder *encoder, const char *key, unsigned field, uint64_t value)
{
    if (!value)
        return;
    put_number(&encoder->part, LABEL_KEY, word(encoder, key));
    put_number(&encoder->part, field, value);
    put_message(&encoder->item, SAMPLE_LABEL, &encoder->part);
}

static void add_sample(struct encoder *encoder, const struct stack *stack)
{
    const struct profile *profile = encoder->profile;
    /* One of pprof's locations holds all the calls inlined there, and the process is a label. */
    bool is_covered = false;
    for (const struct node *node = &profile->nodes.items[stack->leaf]; node->parent != NO_INDEX;
         node = &profile->nodes.items[node->parent]) {
        if (!is_covered) {
            buffer_uleb128(&encoder->part, (uint64_t)node->location + 1);
            encoder->is_used[node->location] = true;
        }
        is_covered = profile->locations.items[node->location].inlined_into != NO_INDEX;
    }
    put_message(&encoder->item, SAMPLE_LOCATIONS, &encoder->part);
    buffer_uleb128(&encoder->part, stack->cost.samples);
    buffer_uleb128(&encoder->part, min_u64(stack->cost.period, INT64_MAX));
    put_message(&encoder->item, SAMPLE_VALUES, &encoder->part);

    const struct thread *thread = &profile->threads.items[stack->thread];
    add_label(encoder, "process", LABEL_STRING, thread->command);
    add_label(encoder, "thread", LABEL_STRING, thread->name);
    add_label(encoder, "state", LABEL_STRING, thread->state);
    add_label(encoder, "activity", LABEL_STRING,
              word(encoder, activity_names[stack_activity(profile, stack)]));
    enum tier tier = node_location(profile, stack->leaf)->tier;
    add_label(encoder, "tier", LABEL_STRING, tier ? word(encoder, tier_names[tier]) : 0);
    add_label(encoder, "pid", LABEL_NUMBER, thread->pid);
    add_label(encoder, "tid", LABEL_NUMBER, thread->tid);
    end_item(encoder, PROFILE_SAMPLE);
}

/* The flags tell a reader not to look for the file and name the code again. */
static void add_mapping(struct encoder *encoder, uint32_t index, const struct module *module)
{
    put_number(&encoder->item, ITEM_ID, (uint64_t)index + 1);
    put_number(&encoder->item, MAPPING_FILE, module->path);
    put_number(&encoder->item, MAPPING_BUILD_ID, module->build_id);
    for (unsigned flag = MAPPING_HAS_FUNCTIONS; flag <= MAPPING_HAS_INLINED_FRAMES; flag++)
        put_number(&encoder->item, flag, true);
    end_item(encoder, PROFILE_MAPPING);
}

/* pprof takes the first for the main program, which therefore has one even if it has no frame. */
static void add_mappings(struct encoder *encoder)
{
    const struct profile *profile = encoder->profile;
    const struct module *modules = profile->modules.items;
    uint32_t first = 0;
    while (first < profile->modules.count &&
           (modules[first].kind != CODE_NATIVE || modules[first].path != profile->program))
        first++;
    if (first < profile->modules.count)
        add_mapping(encoder, first, &modules[first]);
    else if (profile->program)
        add_mapping(encoder, first, &(struct module){CODE_NATIVE, profile->program, 0});
    for (uint32_t i = 0; i < profile->modules.count; i++)
        if (i != first && modules[i].kind != CODE_PROCESS)
            add_mapping(encoder, i, &modules[i]);
}

static const struct place *defined_at(const struct profile *profile, uint32_t function)
{
    return &profile->places.items[function_definition(profile, function)->place];
}

static void add_location(struct encoder *encoder, uint32_t index)
{
    const struct profile *profile = encoder->profile;
    uint32_t module = profile->functions.items[profile->locations.items[index].function].module;
    put_number(&encoder->item, ITEM_ID, (uint64_t)index + 1);
    put_number(&encoder->item, LOCATION_MAPPING, (uint64_t)module + 1);
    for (; index != NO_INDEX; index = profile->locations.items[index].inlined_into) {
        const struct location *location = &profile->locations.items[index];
        const struct place *place = &profile->places.items[location->place];
        uint32_t function = function_group(profile, location->function, encoder->grouping);
        uint32_t file = place->file ? place->file : defined_at(profile, function)->file;
        uint64_t *id = number_map_at(&encoder->functions, function, file);
        if (!*id)
            *id = encoder->functions.entries.count;
        put_number(&encoder->part, LINE_FUNCTION, *id);
        put_number(&encoder->part, LINE_NUMBER, place->line);
        put_message(&encoder->item, LOCATION_LINE, &encoder->part);
    }
    end_item(encoder, PROFILE_LOCATION);
}

static void add_function(struct encoder *encoder, const struct number_map_entry *entry)
{
    const struct profile *profile = encoder->profile;
    uint32_t index = (uint32_t)entry->first;
    const struct function *function = &profile->functions.items[index];
    /* pprof adds up the functions of one name, so a merged one's holds its source. */
    char *label = group_label(profile, index, encoder->grouping);
    bool is_as_logged = strcmp(label, function_name(profile, index)) == 0;
    put_number(&encoder->item, ITEM_ID, entry->value);
    put_number(&encoder->item, FUNCTION_NAME, is_as_logged ? function->name : word(encoder, label));
    free(label);
    /* Where the two are equal, pprof takes the name for raw C++, and cuts out what is in <>. */
    if (function->symbol != function->name)
        put_number(&encoder->item, FUNCTION_SYSTEM_NAME, function->symbol);
    put_number(&encoder->item, FUNCTION_FILE, entry->second);
    if (defined_at(profile, index)->file == entry->second)
        put_number(&encoder->item, FUNCTION_START_LINE, defined_at(profile, index)->line);
    end_item(encoder, PROFILE_FUNCTION);
}

static void add_strings(struct encoder *encoder, const struct string_set *set)
{
    ARRAY_FOR_EACH(text, &set->strings) {
        buffer_bytes(&encoder->item, *text, strlen(*text));
        end_item(encoder, PROFILE_STRING);
    }
}

static void add_profile(struct encoder *encoder)
{
    const struct profile *profile = encoder->profile;
    add_value_type(encoder, PROFILE_SAMPLE_TYPE, false);
    add_value_type(encoder, PROFILE_SAMPLE_TYPE, true);
    add_value_type(encoder, PROFILE_PERIOD_TYPE, true);
    put_number(&encoder->top, PROFILE_PERIOD,
               profile->total.period / max_u64(profile->total.samples, 1));
    put_number(&encoder->top, PROFILE_TIME, profile->start_time);
    put_number(&encoder->top, PROFILE_DURATION, profile->duration);
    ARRAY_FOR_EACH(stack, &profile->stacks)
        add_sample(encoder, stack);
    add_mappings(encoder);
    for (uint32_t i = 0; i < profile->locations.count; i++)
        if (encoder->is_used[i])
            add_location(encoder, i);
    ARRAY_FOR_EACH(entry, &encoder->functions.entries)
        add_function(encoder, entry);
    add_strings(encoder, &profile->strings);
    add_strings(encoder, &encoder->words);
}

void export_pprof(const struct profile *profile, const struct export_style *style, FILE *out)
{
    struct encoder encoder = {
        .profile = profile,
        .grouping = style->grouping,
        .out = out,
        .is_used = memory_zeroed(profile->locations.count + 1, sizeof(bool)),
    };
    if (deflateInit2(&encoder.gzip, GZIP_LEVEL, Z_DEFLATED, GZIP_WINDOW_BITS, GZIP_MEMORY_LEVEL,
                     Z_DEFAULT_STRATEGY) != Z_OK)
        memory_require(NULL);
    add_profile(&encoder);
    compress_top(&encoder, Z_FINISH);
    deflateEnd(&encoder.gzip);
    free(encoder.top.items);
    free(encoder.item.items);
    free(encoder.part.items);
    string_set_free(&encoder.words);
    number_map_free(&encoder.functions);
    free(encoder.is_used);
}
