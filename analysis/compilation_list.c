/* The file is the magic and then each compilation's fields in order, little-endian. */
#include "analysis/compilation_list.h"

#include "base/files/input.h"
#include "jitdump/kinship.h"
#include "jitdump/v8_names.h"

static const char magic[] = "jitdump compilations 1\n";
static const struct logged_compilation left_out = {.pid = COMPILATIONS_LEFT_OUT, .name = ""};

/* Each process of V8's logs thousands of builtins, which nobody compiled there. */
static bool is_listed(const struct dump *dump, const struct dump_load *load)
{
    struct v8_name name;
    return dump_starts_function(dump, load) && !dump_load_is_stand_in(load) &&
           (!dump_is_from_v8(dump) || v8_name_parse(dump_load_name(dump, load), &name));
}

static bool visit_dumps(const struct analysis *analysis, size_t most_loads,
                        compilation_visitor *visit, void *context)
{
    ARRAY_FOR_EACH(source, &analysis->sources.list) {
        if (source->state != SOURCE_USED)
            continue;
        const struct dump *dump = source->dump;
        if (dump->loads.count > most_loads) {
            if (!visit(context, &left_out))
                return false;
            continue;
        }
        uint32_t pid = analysis->scan.processes.list.items[source->process].pid;
        ARRAY_FOR_EACH(load, &dump->loads) {
            dump_release_passed(dump, load);
            if (!is_listed(dump, load))
                continue;
            struct logged_compilation compilation = {
                .time = clock_convert(&source->clock, load->time),
                .pid = pid,
                .instance = dump_is_from_v8(dump) ? dump_load_thread(dump, load) : 0,
                .size = load->size,
                .name = source_maps_known_name(analysis->sources.maps, dump,
                                               dump_function_name(dump, load)),
            };
            if (!visit(context, &compilation))
                return false;
        }
        dump_release_pages(dump);
    }
    return true;
}

void compilations_visit(const struct analysis *analysis, compilation_visitor *visit, void *context)
{
    visit_dumps(analysis, SIZE_MAX, visit, context);
}

static bool encode(void *context, const struct logged_compilation *compilation)
{
    struct buffer *bytes = context;
    buffer_u64(bytes, compilation->time);
    buffer_u32(bytes, compilation->pid);
    buffer_u32(bytes, compilation->instance);
    buffer_u32(bytes, compilation->size);
    buffer_string(bytes, compilation->name);
    return bytes->count <= LARGEST_COMPILATION_LIST;
}

void compilation_list_encode(const struct analysis *analysis, struct buffer *bytes)
{
    bytes->swap = HOST_IS_BIG_ENDIAN;
    buffer_string(bytes, magic);
    size_t start = bytes->count;
    if (!visit_dumps(analysis, MOST_LISTED_LOADS, encode, bytes)) {
        bytes->count = start;
        encode(bytes, &left_out);
    }
}

/* `visit` may be NULL. */
static bool decode(const char *path, const uint8_t *bytes, size_t size, compilation_visitor *visit,
                   void *context, struct error *error)
{
    struct cursor cursor = cursor_over(bytes, size, HOST_IS_BIG_ENDIAN);
    if (strcmp(cursor_string(&cursor), magic) != 0)
        return FAIL(error, path, 0, "is no list of compilations");
    while (cursor.left) {
        size_t offset = size - cursor.left;
        struct logged_compilation compilation = {.time = cursor_u64(&cursor)};
        compilation.pid = cursor_u32(&cursor);
        compilation.instance = cursor_u32(&cursor);
        compilation.size = cursor_u32(&cursor);
        compilation.name = cursor_string(&cursor);
        if (cursor.overrun)
            return FAIL(error, path, offset, "ends within a compilation");
        if (visit && !visit(context, &compilation))
            break;
    }
    return true;
}

bool compilation_list_read(const char *path, compilation_visitor *visit, void *context,
                           struct error *error)
{
    struct input input;
    /* Its neighbours, the images, are read whoever owns them. */
    if (!input_open(&input, path, INPUT_ANY_OWNER, error))
        return false;
    bool ok =
        input.size <= LARGEST_COMPILATION_LIST ||
        FAIL(error, path, NO_OFFSET, "is past the limit of %u MiB", LARGEST_COMPILATION_LIST >> 20);
    size_t size = (size_t)input.size;
    uint8_t *bytes = ok ? memory_resize(NULL, size, 1) : NULL;
    ok = ok && input_read(input.fd, path, 0, bytes, size, error) &&
         decode(path, bytes, size, NULL, NULL, error) &&
         decode(path, bytes, size, visit, context, error);
    free(bytes);
    input_close(&input);
    return ok;
}
