#include <inttypes.h>

#include "jitdump/index.h"
#include "jitdump/mapping.h"
#include "jitdump/object/functions.h"
#include "jitdump/record.h"
#include "jitdump/v8_functions.h"
#include "jitdump/warning_kinds.h"

#define SPECIFICATION_REVISION 2u

static bool starts_with(const struct dump *dump, const char *magic)
{
    return dump->size >= strlen(magic) && memcmp(dump->bytes, magic, strlen(magic)) == 0;
}

static bool refuse_other_kind(const struct dump *dump, struct error *error)
{
    const char *what = "it does not start with the jitdump magic";
    if (starts_with(dump, "PERFILE2") || starts_with(dump, "2ELIFREP"))
        what = "it is a perf recording";
    else if (starts_with(dump, "\177ELF"))
        what = "it is an ELF file";
    return FAIL(error, dump->path, NO_OFFSET,
                "is not a dump: %s; name the jit-PID.dump that the runtime wrote", what);
}

/* Read as UTF-8 and saved again, each odd byte becomes these three, and every offset shifts. */
static bool was_converted_as_text(const struct dump *dump)
{
    struct dump_record first;
    return memmem(dump->bytes, sizeof dump->header, "\xef\xbf\xbd", 3) &&
           dump->size > dump->header.size &&
           (dump_decode_record(dump, dump->header.size, &first) || first.kind == RECORD_UNKNOWN);
}

static void note_header_quirks(struct dump *dump)
{
    const struct jitdump_header *header = &dump->header;
    if (header->version == SPECIFICATION_REVISION)
        warnings_add(&dump->warnings, &warning_version_2, dump->path,
                     offsetof(struct jitdump_header, version), "the header says version 2");
    if (header->size > sizeof *header)
        warnings_add(&dump->warnings, &warning_long_header, dump->path,
                     offsetof(struct jitdump_header, size), "the header has %" PRIu32 " bytes",
                     header->size);
    uint64_t undefined = header->flags & ~(uint64_t)JITDUMP_FLAG_COUNTER_TIME;
    if (undefined)
        warnings_add(&dump->warnings, &warning_undefined_flags, dump->path,
                     offsetof(struct jitdump_header, flags),
                     "the header has the undefined flags 0x%" PRIx64, undefined);
}

static bool read_header(struct dump *dump, struct error *error)
{
    struct jitdump_header *header = &dump->header;
    struct cursor cursor = cursor_over(dump->bytes, (size_t)dump->size, false);
    uint32_t magic = cursor_u32(&cursor);
    dump->swap = cursor.swap = magic == __builtin_bswap32(JITDUMP_MAGIC);
    if (magic != JITDUMP_MAGIC && !dump->swap)
        return refuse_other_kind(dump, error);
    header->magic = JITDUMP_MAGIC;
    header->version = cursor_u32(&cursor);
    header->size = cursor_u32(&cursor);
    header->elf_machine = cursor_u32(&cursor);
    header->pad = cursor_u32(&cursor);
    header->pid = cursor_u32(&cursor);
    header->timestamp = cursor_u64(&cursor);
    header->flags = cursor_u64(&cursor);
    if (cursor.overrun || header->size > dump->size)
        return FAIL(error, dump->path, dump->size,
                    "the file ends inside its header; check that its writer ran and had space");
    if (header->version > SPECIFICATION_REVISION)
        return FAIL(error, dump->path, offsetof(struct jitdump_header, version),
                    "has format version %" PRIu32 ", and 1 is the only one known; try a newer "
                    "jitdump",
                    header->version);
    if (header->size < sizeof *header)
        return FAIL(error, dump->path, offsetof(struct jitdump_header, size),
                    "claims a header of %" PRIu32 " bytes, but it takes 40; report this to the "
                    "runtime's authors",
                    header->size);
    if (was_converted_as_text(dump))
        return FAIL(error, dump->path, NO_OFFSET,
                    "was mangled by a text conversion, which put EF BF BD in place of other bytes; "
                    "copy the original again as binary");
    note_header_quirks(dump);
    return true;
}

struct dump *dump_open_input(const struct input *input, const char *name,
                             const struct dump_options *options, struct error *error)
{
    struct dump *dump = memory_zeroed(1, sizeof *dump);
    dump->path = string_copy(name);
    dump->status = input->status;
    dump->shared = memory_zeroed(1, sizeof *dump->shared);
    pthread_mutex_init(&dump->shared->strings_lock, NULL);
    pthread_mutex_init(&dump->shared->v8_lock, NULL);
    pthread_mutex_init(&dump->shared->objects_lock, NULL);
    bool is_mapped = dump_map(dump, input, error);
    dump->keeps_pages = dump->size <= options->kept_bytes;
    if (is_mapped && read_header(dump, error) && dump_index(dump, options->line_bias, error)) {
        dump_release_pages(dump);
        return dump;
    }
    dump_close(dump);
    return NULL;
}

struct dump *dump_open(const char *path, const struct dump_options *options, struct error *error)
{
    struct input input;
    if (!input_open(&input, path, options->input_flags, error))
        return NULL;
    const char *name = options->input_flags & INPUT_STREAM ? input_display_name(path) : path;
    struct dump *dump = dump_open_input(&input, name, options, error);
    input_close(&input);
    return dump;
}

void dump_close(struct dump *dump)
{
    if (!dump)
        return;
    dump_unmap(dump);
    pthread_mutex_destroy(&dump->shared->strings_lock);
    pthread_mutex_destroy(&dump->shared->v8_lock);
    pthread_mutex_destroy(&dump->shared->objects_lock);
    objects_forget(dump);
    string_set_free(&dump->shared->strings);
    v8_functions_free(dump->shared->v8_functions);
    free(dump->shared);
    warnings_free(&dump->warnings);
    free(dump->entry_count_offsets.items);
    free(dump->loads.items);
    free(dump->copied_names.items);
    free(dump->copied_loads.items);
    free(dump->moves.items);
    free(dump->removals.items);
    free(dump->gaps.items);
    free(dump->kinships.items);
    free(dump->objects.items);
    free(dump->source_texts.items);
    free(dump->path);
    free(dump);
}
