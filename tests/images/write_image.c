/*
 * write_image DUMP IMAGE CLASS TABLES_ADDRESS
 *
 * Writes all loads of a dump, which must ascend, as one image. It needs no recording, so tests can
 * ask for any target. Prints the build-id, the tables' place, the frame rows and the warnings.
 */
#include <fcntl.h>
#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

#include "inject/image/image.h"
#include "unwind/frames.h"

static void print_row(const struct frame_row *row, void *name)
{
    printf("row %s+%u,%u %s %s\n", (char *)name, row->offset, row->size, row->cfa, row->saved);
}

static void print_rows(const struct dump *dump, bool is_64_bit)
{
    struct frame_reader *reader = frame_reader_create();
    ARRAY_FOR_EACH(load, &dump->loads)
        frames_for_each_row(dump, is_64_bit, frames_read(reader, dump, load, is_64_bit, NULL),
                            print_row, (void *)dump_load_name(dump, load));
    frame_reader_destroy(reader);
}

static void print_results(const struct image *image, const struct warnings *warnings)
{
    printf("id ");
    for (size_t i = 0; i < IMAGE_BUILD_ID_SIZE; i++)
        printf("%02x", image->build_id[i]);
    printf("\ntables %" PRIu64 " %" PRIu64 " %" PRIu64 "\n", image->tables_offset,
           image->tables_size, image_tables_bound(image));
    print_rows(image->dump, image->target.is_64_bit);
    ARRAY_FOR_EACH(warning, &warnings->by_kind)
        ARRAY_FOR_EACH(one, &warning->cases)
            printf("warning %s: %s\n", warning->kind->name, one->detail);
}

static bool write_all(const struct dump *dump, char **arguments, struct error *error)
{
    int fd = open(arguments[2], O_WRONLY | O_CREAT | O_TRUNC, 0644);
    if (fd < 0)
        return FAIL_SYSTEM(error, arguments[2], "create");
    struct image_function *functions = memory_zeroed(dump->loads.count, sizeof *functions);
    for (size_t i = 0; i < dump->loads.count; i++)
        functions[i] = (struct image_function){&dump->loads.items[i], dump->loads.items[i].address};
    struct image image = {
        .dump = dump,
        .target = {(uint16_t)dump->header.elf_machine, strcmp(arguments[3], "64") == 0},
        .functions = functions,
        .function_count = dump->loads.count,
        .tables_address = strtoull(arguments[4], NULL, 0),
    };
    struct warnings warnings = {0};
    struct image_writer *writer = image_writer_create(NULL, &warnings);
    bool written = image_write(writer, &image, fd, arguments[2], error);
    if (written)
        print_results(&image, &warnings);
    image_writer_destroy(writer);
    warnings_free(&warnings);
    free(functions);
    close(fd);
    return written;
}

int main(int count, char **arguments)
{
    struct error error = {.message = "usage: write_image DUMP IMAGE CLASS TABLES_ADDRESS"};
    struct dump_options options = {.line_bias = LINE_BIAS_DETECT};
    struct dump *dump = count == 5 ? dump_open(arguments[1], &options, &error) : NULL;
    bool written = dump && write_all(dump, arguments, &error);
    if (!written)
        fprintf(stderr, "%s\n", error.message);
    if (dump)
        dump_close(dump);
    return !written;
}
