#include "jitdump/v8_functions.h"

#include "base/text.h"

/* V8 inlines no function that has more than 460 bytes of bytecode. */
#define MOST_INLINED_BYTECODE 460u

struct gatherer {
    struct v8_functions *functions;
    const struct dump *dump;
    debug_entries entries;
    ARRAY(struct keyed) optimised; /* the numbers of a load and of its function */
    struct buffer text;
};

bool v8_function_is_internal(const struct v8_function *function)
{
    return text_starts_with(function->file, "node:");
}

static void claim(struct v8_functions *functions, uint64_t position, uint64_t number)
{
    *ARRAY_PUSH(&functions->claims) = (struct keyed){position, number};
}

static const char *guess_file(struct gatherer *gatherer, const struct v8_name *name)
{
    size_t start = v8_name_file_start(name);
    gatherer->text.count = 0;
    buffer_bytes(&gatherer->text, name->function + start, name->file_end - start);
    buffer_u8(&gatherer->text, 0);
    bool is_known = name->start && start < name->file_end;
    return string_set_keep(&gatherer->functions->files,
                           is_known ? (const char *)gatherer->text.items : UNKNOWN_FILE);
}

static uint32_t function_number(struct gatherer *gatherer, const struct dump_load *load,
                                const struct v8_name *name)
{
    struct v8_functions *functions = gatherer->functions;
    uint32_t number = string_set_add(&functions->names, name->function);
    if (number < functions->list.count)
        return number;
    bool is_whole_script = name->start == v8_position(1, 1) && *name->function == ' ';
    *ARRAY_PUSH(&functions->list) = (struct v8_function){
        .name = functions->names.strings.items[number],
        .file = guess_file(gatherer, name),
        .start = name->start,
        .next_start = UINT64_MAX,
        .first_run = name->tier == V8_INTERPRETED ? load->offset : 0,
        .is_inlinable = !is_whole_script,
    };
    return number;
}

/* A name that was cut short ends with no file, but is still of code that starts in its own. */
static bool is_own_file(const struct v8_function *function, const char *file)
{
    size_t end = v8_length_before_position(function->name);
    size_t length = strlen(file);
    return !function->start || (length < end && function->name[end - length - 1] == ' ' &&
                                memcmp(function->name + end - length, file, length) == 0);
}

/* They may also tell the function's file, which was a guess. */
static bool read_entries(struct gatherer *gatherer, const struct dump_load *load,
                         struct v8_function *function)
{
    struct debug_reader reader;
    debug_entries_read(&reader, gatherer->dump, load, &gatherer->entries);
    const struct debug_entry *first = gatherer->entries.items;
    if (gatherer->entries.count && !first->file_is_lost && is_own_file(function, first->file))
        function->file = string_set_keep(&gatherer->functions->files, first->file);
    return gatherer->entries.count;
}

static void add_baseline(struct gatherer *gatherer, const struct dump_load *load, uint32_t number)
{
    struct v8_function *function = &gatherer->functions->list.items[number];
    if (!read_entries(gatherer, load, function))
        return;
    function->evidence = V8_ALL_POSITIONS;
    uint64_t bytecode_offset =
        ARRAY_LAST(&gatherer->entries)->address - gatherer->entries.items->address;
    function->is_inlinable &= bytecode_offset <= MOST_INLINED_BYTECODE;
    ARRAY_FOR_EACH(entry, &gatherer->entries)
        if (entry->line > 0)
            claim(gatherer->functions, debug_entry_position(entry), number);
}

static void add_load(struct gatherer *gatherer, const struct dump_load *load)
{
    struct v8_name name;
    if (!v8_name_parse(dump_load_name(gatherer->dump, load), &name))
        return;
    uint32_t number = function_number(gatherer, load, &name);
    gatherer->functions->list.items[number].is_hot |= name.tier >= V8_MAGLEV;
    if (name.tier == V8_BASELINE)
        add_baseline(gatherer, load, number);
    else if (name.tier == V8_TURBOFAN && load->debug_offset)
        *ARRAY_PUSH(&gatherer->optimised) =
            (struct keyed){(uint64_t)(load - gatherer->dump->loads.items), number};
}

/* A function that skipped baseline code claims the run of lines that follows its start. */
static void add_optimised(struct gatherer *gatherer, const struct dump_load *load, uint64_t number)
{
    struct v8_functions *functions = gatherer->functions;
    struct v8_function *function = &functions->list.items[number];
    bool has_baseline = function->evidence == V8_ALL_POSITIONS;
    if ((has_baseline && functions->names_inlined_files) || !read_entries(gatherer, load, function))
        return;
    const debug_entries *entries = &gatherer->entries;
    functions->names_inlined_files |= debug_entries_name_several_files(entries);
    if (has_baseline)
        return;
    function->evidence = V8_LIKELY_POSITIONS;
    v8_places own = {0};
    for (size_t i = 0; i < entries->count; i++) {
        const struct debug_entry *next = &entries->items[i + (i + 1 < entries->count)];
        uint64_t position = debug_entry_position(&entries->items[i]);
        if (position > function->start &&
            (next->file_is_lost || strcmp(next->file, function->file) == 0))
            *ARRAY_PUSH(&own) = (struct keyed){position, number};
    }
    sort_keyed(own.items, own.count);
    uint64_t last = function->start;
    for (size_t i = 0; i < own.count; last = own.items[i++].key) {
        if (v8_line_of(own.items[i].key) - v8_line_of(last) > V8_LONGEST_GAP)
            break;
        claim(functions, own.items[i].key, number);
    }
    free(own.items);
}

static void settle_starts(struct v8_functions *functions)
{
    v8_places starts = {0};
    ARRAY_FOR_EACH(function, &functions->list) {
        const struct v8_function **first = functions->first_of_file;
        if (function->is_inlinable && !v8_function_is_internal(function) && !first[1] &&
            (!first[0] || first[0]->file != function->file))
            first[first[0] != NULL] = function;
        if (function->start)
            *ARRAY_PUSH(&starts) =
                (struct keyed){function->start, (uint64_t)(function - functions->list.items)};
    }
    sort_keyed(starts.items, starts.count);
    struct v8_function **previous = memory_zeroed(functions->files.strings.count, sizeof(void *));
    ARRAY_FOR_EACH(start, &starts) {
        struct v8_function *function = &functions->list.items[start->value];
        uint32_t file = string_set_find(&functions->files, function->file);
        if (previous[file])
            previous[file]->next_start = function->start;
        previous[file] = function;
        claim(functions, start->key, start->value);
        if (function->evidence == V8_START_ONLY && function->is_inlinable)
            *ARRAY_PUSH(&functions->bare_starts) = *start;
    }
    free(previous);
    free(starts.items);
}

static void settle_claims(struct v8_functions *functions)
{
    v8_places *claims = &functions->claims;
    ARRAY_SORT_BY(claims, value);
    sort_keyed(claims->items, claims->count);
    size_t kept = 0;
    ARRAY_FOR_EACH(one, claims)
        if (!kept || memcmp(&claims->items[kept - 1], one, sizeof *one) != 0)
            claims->items[kept++] = *one;
    claims->count = kept;
    for (size_t i = 0; i < kept; i++) {
        const struct keyed *one = &claims->items[i];
        struct v8_function *function = &functions->list.items[one->value];
        function->claim_count++;
        if ((!i || one[-1].key != one->key) && (i + 1 == kept || one[1].key != one->key))
            function->own_end = one->key;
    }
}

static struct v8_functions *gather(const struct dump *dump)
{
    struct gatherer gatherer = {.functions = memory_zeroed(1, sizeof(struct v8_functions)),
                                .dump = dump};
    ARRAY_FOR_EACH(load, &dump->loads) {
        add_load(&gatherer, load);
        dump_release_passed(dump, load);
    }
    ARRAY_FOR_EACH(code, &gatherer.optimised)
        add_optimised(&gatherer, &dump->loads.items[code->key], code->value);
    dump_release_pages(dump);
    settle_starts(gatherer.functions);
    settle_claims(gatherer.functions);
    free(gatherer.entries.items);
    free(gatherer.optimised.items);
    free(gatherer.text.items);
    return gatherer.functions;
}

const struct v8_functions *v8_functions_of(const struct dump *dump)
{
    struct dump_shared *shared = dump->shared;
    pthread_mutex_lock(&shared->v8_lock);
    if (!shared->v8_functions)
        shared->v8_functions = gather(dump);
    pthread_mutex_unlock(&shared->v8_lock);
    return shared->v8_functions;
}

const struct v8_function *v8_function_named(const struct v8_functions *functions, const char *name)
{
    uint32_t number = string_set_find(&functions->names, name);
    return number == NO_INDEX ? NULL : &functions->list.items[number];
}

void v8_functions_free(struct v8_functions *functions)
{
    if (!functions)
        return;
    free(functions->list.items);
    string_set_free(&functions->names);
    string_set_free(&functions->files);
    free(functions->claims.items);
    free(functions->bare_starts.items);
    free(functions);
}
