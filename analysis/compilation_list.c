/* The file is the magic and then each compilation's fields in order, little-endian. */
#include "analysis/compilation_list.h"

#include "base/buffer.h"
#include "base/files/file.h"
#include "base/files/input.h"
#include "jitdump/kinship.h"
#include "jitdump/v8_names.h"

#define WRITE_SIZE (128u << 10)
#define LONGEST_NAME (2u << 20)
#define READ_SIZE (2 * LONGEST_NAME)

static const char magic[] = "jitdump compilations 1\n";

/*
 * Each process of V8's logs thousands of builtins, which nobody compiled there, and an entry point
 * for each function that it interprets. WebAssembly has its tier elsewhere, and no position.
 */
static bool is_listed(const struct dump *dump, const struct dump_load *load)
{
    struct v8_name name;
    return dump_starts_function(dump, load) && !dump_load_is_stand_in(load) &&
           (!dump_is_from_v8(dump) || (v8_name_parse(dump_load_name(dump, load), &name) &&
                                       (name.tier != V8_INTERPRETED || !name.start)));
}

bool compilations_visit(const struct analysis *analysis, compilation_visitor *visit, void *context)
{
    ARRAY_FOR_EACH(source, &analysis->sources.list) {
        if (source->state != SOURCE_USED)
            continue;
        const struct dump *dump = source->dump;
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

struct list_writer {
    int fd;
    struct buffer bytes;
};

static bool flush(struct list_writer *writer)
{
    size_t size = writer->bytes.count;
    writer->bytes.count = 0;
    return file_write(writer->fd, writer->bytes.items, size);
}

static bool encode(void *context, const struct logged_compilation *compilation)
{
    struct list_writer *writer = context;
    struct buffer *bytes = &writer->bytes;
    buffer_u64(bytes, compilation->time);
    buffer_u32(bytes, compilation->pid);
    buffer_u32(bytes, compilation->instance);
    buffer_u32(bytes, compilation->size);
    buffer_bytes(bytes, compilation->name, strnlen(compilation->name, LONGEST_NAME));
    buffer_u8(bytes, 0);
    return bytes->count < WRITE_SIZE || flush(writer);
}

bool compilation_list_write(const struct analysis *analysis, int fd, const char *path,
                            struct error *error)
{
    struct list_writer writer = {fd, {.swap = HOST_IS_BIG_ENDIAN}};
    buffer_string(&writer.bytes, magic);
    bool ok = (compilations_visit(analysis, encode, &writer) && flush(&writer)) ||
              FAIL_SYSTEM(error, path, "write");
    free(writer.bytes.items);
    return ok;
}

/* Returns how many bytes the whole entries take. `visit` may be NULL. */
static size_t decode(const uint8_t *bytes, size_t size, compilation_visitor *visit, void *context)
{
    struct cursor cursor = cursor_over(bytes, size, HOST_IS_BIG_ENDIAN);
    for (;;) {
        size_t used = size - cursor.left;
        struct logged_compilation compilation = {.time = cursor_u64(&cursor)};
        compilation.pid = cursor_u32(&cursor);
        compilation.instance = cursor_u32(&cursor);
        compilation.size = cursor_u32(&cursor);
        compilation.name = cursor_string(&cursor);
        if (cursor.overrun || strlen(compilation.name) > LONGEST_NAME)
            return used;
        if (visit)
            visit(context, &compilation);
    }
}

static bool read_entries(const struct input *input, const char *path, uint8_t *window,
                         compilation_visitor *visit, void *context, struct error *error)
{
    for (uint64_t offset = sizeof magic; offset < input->size;) {
        size_t size = (size_t)min_u64(input->size - offset, READ_SIZE);
        if (!input_read(input->fd, path, offset, window, size, error))
            return false;
        size_t used = decode(window, size, visit, context);
        if (!used && size <= LONGEST_NAME)
            return FAIL(error, path, offset, "ends within a compilation");
        if (!used)
            return FAIL(error, path, offset, "has a name past the limit of %u MiB",
                        LONGEST_NAME >> 20);
        offset += used;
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
    char start[sizeof magic] = "";
    uint8_t *window = memory_resize(NULL, (size_t)min_u64(input.size, READ_SIZE), 1);
    bool ok =
        (input.size < sizeof start || input_read(input.fd, path, 0, start, sizeof start, error)) &&
        (memcmp(start, magic, sizeof magic) == 0 ||
         FAIL(error, path, 0, "is no list of compilations")) &&
        read_entries(&input, path, window, NULL, NULL, error) &&
        read_entries(&input, path, window, visit, context, error);
    free(window);
    input_close(&input);
    return ok;
}
