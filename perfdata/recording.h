/*
 * A perf.data recording in any of its forms: a file, a pipe's contents or a directory, compressed
 * or not, in either byte order. Each form becomes one stream of plain records, in which a record
 * is known by its position. Open it, survey it once, and then walk it as often as needed.
 */
#ifndef PERFDATA_RECORDING_H
#define PERFDATA_RECORDING_H

#include "base/files/input.h"
#include "base/warnings.h"
#include "perfdata/events.h"

/* The remedy for any damage. */
#define RECORD_AGAIN "copy the whole file, or record again"

/* A stretch of the stream, and the file that holds it. */
struct recording_part {
    char *name;
    int fd;
    bool expanded; /* a temporary file of decompressed records */
    uint64_t offset;
    uint64_t size;
    uint64_t position;
};

struct recording {
    char *name;
    ARRAY(struct stat) files; /* every file that it was read from; the first has the header */
    bool swap;
    bool is_pipe_format;
    bool is_directory;
    bool is_closed;           /* its writer finished it; false for the pipe format */
    uint64_t data_offset;     /* in the first file */
    size_t feature_word_size; /* the writer's `long`, which orders a big-endian feature bitmap */
    uint32_t compressed_type; /* of the compressed records that it had, or 0 */
    struct events events;
    struct buffer *features[PERFDATA_FEATURE_COUNT]; /* NULL where absent */
    ARRAY(struct recording_part) parts;

    /* What the survey finds. */
    uint64_t end;                    /* of the stream */
    uint64_t first_kernel_record;    /* its position, or `end` */
    ARRAY(uint64_t) trace_positions; /* of the hardware-trace records */
    ARRAY(uint64_t) slices; /* positions of records some megabytes apart, from 0 to `end` */
    bool lost_tail;
};

/* By its first bytes. */
bool input_is_recording(const struct input *input);

/* `input_flags` may hold INPUT_ANY_OWNER. "-" is standard input. Close it also after a failure. */
bool recording_open(struct recording *recording, const char *path, unsigned input_flags,
                    struct warnings *warnings, struct error *error);
void recording_close(struct recording *recording);

/* Its records are those in this file from now on, and it must be surveyed again. */
void recording_replace_records(struct recording *recording, int fd, uint64_t size);

void recording_drop_feature(struct recording *recording, size_t number);
/* Replaces a feature with an empty one, to be filled. */
NEVER_NULL struct buffer *recording_reset_feature(struct recording *recording, size_t number);
/* An absent feature reads as an empty one. */
struct cursor recording_feature(const struct recording *recording, size_t number);
/* For a feature that is one string. "" if the recording lacks it. */
const char *recording_feature_text(const struct recording *recording, size_t number);
/* What `uname -m` said where it was recorded, or "". */
const char *recording_architecture(const struct recording *recording);
/* False if records cannot be told apart by time, so that readers take them in file order. */
bool recording_has_times(const struct recording *recording);
/* Whether the host's name and the kernel's release are the present ones. */
bool recorded_under_this_kernel(const struct recording *recording);
/* A time in the recording as nanoseconds since 1970, or 0 if the recording does not tell. */
uint64_t recorded_wall_time(const struct recording *recording, uint64_t time);
/* The directory that holds it. Free the result. */
NEVER_NULL char *recording_home(const struct recording *recording);

/* The index of the last part that starts at or before a position in the stream. */
size_t recording_part_at(const struct recording *recording, uint64_t position);
/* Describes damage at a position in the stream, by its file and offset. */
void recording_describe(const struct recording *recording, uint64_t position, const char *cause,
                        struct error *error);

#endif
