#include "jitdump/v8_functions.h"

#include "base/number.h"
#include "base/text.h"
#include "jitdump/mapping.h"

/* V8 inlines no function that has more than 460 bytes of bytecode. */
#define MOST_INLINED_BYTECODE 460u
/* A function is not taken to go on after this many lines without a position. */
#define LONGEST_GAP 12u
/* How many are read only to learn whether this release names the files of inlined code. */
#define MOST_RECORDS_TO_TRY 64u
#define LOADS_AHEAD 4
#define CACHE_LINE 64u

struct optimised_code {
    uint32_t load;
    uint32_t function;
    enum v8_tier tier;
};

struct gatherer {
    struct v8_functions *functions;
    const struct dump *dump;
    debug_entries entries;
    ARRAY(struct optimised_code) optimised;
    v8_places proposed; /* the claims of functions that have no baseline code */
    size_t records_tried;
    struct buffer text;
};

bool v8_function_is_internal(const struct v8_function *function)
{
    return text_starts_with(function->file, "node:");
}

bool v8_file_was_alone(const struct v8_functions *functions, const char *file, size_t load)
{
    const struct v8_function *const *first = functions->first_of_file;
    return first[0] && first[0]->first_run && first[0]->file == file &&
           (!first[1] || first[1]->first_run > load);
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
        .first_run =
            name->tier == V8_INTERPRETED ? (uint32_t)(load - gatherer->dump->loads.items) + 1 : 0,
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
    if (function->evidence == V8_ALL_POSITIONS || !read_entries(gatherer, load, function))
        return;
    function->evidence = V8_ALL_POSITIONS;
    uint64_t bytecode_offset =
        ARRAY_LAST(&gatherer->entries)->address - gatherer->entries.items->address;
    function->is_inlinable &= bytecode_offset <= MOST_INLINED_BYTECODE;
    if (function->start)
        v8_claims_add(&gatherer->functions->claims, function->start, number);
    ARRAY_FOR_EACH(entry, &gatherer->entries)
        if (entry->line > 0)
            v8_claims_add(&gatherer->functions->claims, debug_entry_position(entry), number);
}

static void add_load(struct gatherer *gatherer, const struct dump_load *load)
{
    struct v8_name name;
    if (!v8_name_parse(dump_load_name(gatherer->dump, load), &name))
        return;
    uint32_t number = function_number(gatherer, load, &name);
    struct v8_function *function = &gatherer->functions->list.items[number];
    if (name.tier == V8_BASELINE)
        add_baseline(gatherer, load, number);
    if (name.tier < V8_MAGLEV)
        return;
    function->is_hot = true;
    function->closure_tiers |= (uint8_t)(name.is_for_one_closure << name.tier);
    if (!load->debug_offset)
        return;
    uint32_t load_number = (uint32_t)(load - gatherer->dump->loads.items);
    *ARRAY_PUSH(&gatherer->optimised) = (struct optimised_code){load_number, number, name.tier};
}

static void find_first_files(struct v8_functions *functions)
{
    const struct v8_function **first = functions->first_of_file;
    ARRAY_FOR_EACH(function, &functions->list)
        if (function->is_inlinable && !first[1] && !v8_function_is_internal(function) &&
            (!first[0] || first[0]->file != function->file))
            first[first[0] != NULL] = function;
}

/* A function that skipped baseline code claims the run of lines that follows its start. */
static void propose_claims(struct gatherer *gatherer, const struct optimised_code *code)
{
    const struct v8_function *function = &gatherer->functions->list.items[code->function];
    const debug_entries *entries = &gatherer->entries;
    v8_places *own = &gatherer->proposed;
    size_t first = own->count;
    for (size_t i = 0; i < entries->count; i++) {
        const struct debug_entry *next = &entries->items[i + (i + 1 < entries->count)];
        uint64_t position = debug_entry_position(&entries->items[i]);
        if (position > function->start &&
            (next->file_is_lost || strcmp(next->file, function->file) == 0))
            *ARRAY_PUSH(own) = (struct keyed){position, code->function};
    }
    if (own->count == first)
        return;
    sort_keyed(own->items + first, own->count - first);
    uint32_t gap = v8_file_was_alone(gatherer->functions, function->file, code->load)
                       ? V8_MOST_INLINED_LINES
                       : LONGEST_GAP;
    size_t end = first;
    for (uint64_t last = function->start;
         end < own->count && v8_line_of(own->items[end].key) - v8_line_of(last) <= gap;)
        last = own->items[end++].key;
    own->count = end;
}

static void add_optimised(struct gatherer *gatherer, const struct optimised_code *code)
{
    struct v8_functions *functions = gatherer->functions;
    struct v8_function *function = &functions->list.items[code->function];
    const struct dump_load *load = &gatherer->dump->loads.items[code->load];
    if (code->tier == V8_MAGLEV && !v8_file_was_alone(functions, function->file, code->load))
        return;
    bool has_baseline = function->evidence == V8_ALL_POSITIONS;
    bool may_tell_of_names = code->tier == V8_TURBOFAN && !functions->names_inlined_files &&
                             gatherer->records_tried++ < MOST_RECORDS_TO_TRY;
    if ((has_baseline && !may_tell_of_names) || !read_entries(gatherer, load, function))
        return;
    functions->names_inlined_files |= debug_entries_name_several_files(&gatherer->entries);
    if (has_baseline)
        return;
    function->evidence = V8_LIKELY_POSITIONS;
    if (!function->landmarks || code->tier == V8_TURBOFAN) {
        function->landmarks = (uint32_t)functions->landmarks.count;
        *ARRAY_PUSH(&functions->landmarks) =
            v8_landmarks_find(&gatherer->entries, function->start, code->tier);
    }
    propose_claims(gatherer, code);
}

/* Without baseline code, a function is taken to end before the next one in its file starts. */
static void settle_starts(struct v8_functions *functions)
{
    v8_places starts = {0};
    ARRAY_FOR_EACH(function, &functions->list)
        if (function->start)
            *ARRAY_PUSH(&starts) =
                (struct keyed){function->start, (uint64_t)(function - functions->list.items)};
    sort_keyed(starts.items, starts.count);
    struct v8_function **previous = memory_zeroed(functions->files.strings.count, sizeof(void *));
    ARRAY_FOR_EACH(start, &starts) {
        struct v8_function *function = &functions->list.items[start->value];
        uint32_t file = string_set_find(&functions->files, function->file);
        if (previous[file])
            previous[file]->reach = min_u64(previous[file]->reach, function->start);
        previous[file] = function;
        uint32_t lines = function->is_hot ? V8_MOST_INLINED_LINES : LONGEST_GAP;
        function->reach = saturating_add(function->start, v8_position(lines, 0));
        if (function->evidence != V8_ALL_POSITIONS && function->is_inlinable)
            *ARRAY_PUSH(&functions->bare_starts) = *start;
    }
    free(previous);
    free(starts.items);
}

static void settle_proposals(struct v8_functions *functions, v8_places *proposed)
{
    ARRAY_FOR_EACH(function, &functions->list)
        if (function->evidence != V8_ALL_POSITIONS && function->start)
            *ARRAY_PUSH(proposed) =
                (struct keyed){function->start, (uint64_t)(function - functions->list.items)};
    ARRAY_SORT_BY(proposed, value);
    for (size_t i = 0; i < proposed->count;) {
        uint64_t number = proposed->items[i].value;
        struct v8_function *function = &functions->list.items[number];
        uint64_t last = function->start;
        for (; i < proposed->count && proposed->items[i].value == number; i++) {
            uint64_t position = proposed->items[i].key;
            v8_claims_add(&functions->claims, position, (uint32_t)number);
            last = position < function->reach ? max_u64(last, position) : last;
        }
        if (function->evidence == V8_LIKELY_POSITIONS)
            function->reach = last;
    }
}

static void prefetch_load(const struct dump *dump, const struct dump_load *load)
{
    for (size_t at = 0; load->debug_offset && at < 3 * CACHE_LINE; at += CACHE_LINE)
        __builtin_prefetch(dump->bytes + min_u64(load->debug_offset + at, dump->size));
}

static struct v8_functions *gather(const struct dump *dump)
{
    struct v8_functions *functions = memory_zeroed(1, sizeof *functions);
    struct gatherer gatherer = {.functions = functions, .dump = dump};
    ARRAY_FOR_EACH(load, &dump->loads) {
        if (ARRAY_LAST(&dump->loads) - load >= LOADS_AHEAD)
            prefetch_load(dump, load + LOADS_AHEAD);
        add_load(&gatherer, load);
        dump_release_passed(dump, load);
    }
    find_first_files(functions);
    *ARRAY_PUSH(&functions->landmarks) = (struct v8_landmarks){0};
    uint64_t released = 0;
    ARRAY_FOR_EACH(code, &gatherer.optimised) {
        uint64_t step = dump->loads.items[code->load].offset / RELEASE_STEP;
        if (step != released)
            dump_release_range(dump, released * RELEASE_STEP, step * RELEASE_STEP);
        released = step;
        add_optimised(&gatherer, code);
    }
    dump_release_pages(dump);
    settle_starts(functions);
    settle_proposals(functions, &gatherer.proposed);
    v8_claims_finish(&functions->claims);
    ARRAY_FOR_EACH(claim, &functions->claims.list)
        functions->list.items[claim->function].claim_count++;
    functions->frame_names = memory_zeroed(2 * functions->list.count, sizeof(char *));
    free(gatherer.entries.items);
    free(gatherer.optimised.items);
    free(gatherer.proposed.items);
    free(gatherer.text.items);
    return functions;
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

const char *v8_function_frame_name(const struct dump *dump, const struct v8_functions *functions,
                                   const struct v8_function *function, enum v8_tier tier)
{
    const char *_Atomic *known =
        &functions->frame_names[2 * (function - functions->list.items) + (tier == V8_TURBOFAN)];
    if (!*known) {
        char *name = v8_name_make(function->name, tier, function->closure_tiers >> tier & 1);
        *known = dump_keep_string(dump, name, strlen(name));
        free(name);
    }
    return *known;
}

void v8_functions_free(struct v8_functions *functions)
{
    if (!functions)
        return;
    free(functions->list.items);
    string_set_free(&functions->names);
    string_set_free(&functions->files);
    v8_claims_free(&functions->claims);
    free((void *)functions->frame_names);
    free(functions->landmarks.items);
    free(functions->bare_starts.items);
    free(functions);
}
