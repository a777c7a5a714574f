/*
 * An ELF image of one or more functions, at their real distances from each other. Its addresses
 * equal its file offsets, and the first function starts at IMAGE_TEXT_OFFSET.
 */
#ifndef INJECT_IMAGE_IMAGE_H
#define INJECT_IMAGE_IMAGE_H

#include "analysis/target.h"
#include "inject/image/source_files.h"

/* Kept small: to libdw, an image claims this many bytes of whatever lies before its code. */
#define IMAGE_TEXT_OFFSET 0x40u
#define IMAGE_BUILD_ID_SIZE 20u
#define IMAGE_EMPTY_TABLES_SIZE 24u
struct image_function {
    const struct dump_load *load;
    uint64_t address; /* differs from the load's after a move */
};

struct image {
    const struct dump *dump; /* its byte order is the image's */
    struct target target;
    const struct image_function *functions; /* ascending, apart, and at least one */
    size_t function_count;
    /*
     * perf's libunwind reads the unwinding tables through the process's addresses. If not 0, this
     * is a run-time address above the code and within 2 GiB of it, where the caller will map them.
     */
    uint64_t tables_address;

    /* What image_write() fills in. */
    uint8_t build_id[IMAGE_BUILD_ID_SIZE];
    uint64_t tables_offset; /* in the file: .eh_frame, then .eh_frame_hdr */
    uint64_t tables_size;
    uint64_t file_size;
};

/* No less than the tables_size that image_write() will give. */
uint64_t image_tables_bound(const struct image *image);

/* Holds buffers that one thread uses for image after image. Destroy it before closing the dumps. */
struct image_writer;

/* Without `source_files`, lines keep the names of the texts that a dump holds. */
NEVER_NULL struct image_writer *image_writer_create(struct source_files *source_files,
                                                    struct warnings *warnings);
void image_writer_destroy(struct image_writer *writer);

/* Writes to a new, empty file. `path` is for messages. */
bool image_write(struct image_writer *writer, struct image *image, int fd, const char *path,
                 struct error *error);

#endif
