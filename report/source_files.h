/* The text of the source files that a profile names. */
#ifndef REPORT_SOURCE_FILES_H
#define REPORT_SOURCE_FILES_H

#include "report/report.h"

#define SOURCE_FILE_MAX_SIZE (64u << 20)

struct source_file {
    ARRAY(char *) lines; /* line 1 first: plain text, with tabs as spaces and no line ends */
    bool is_newer;       /* it changed after the recording, so its lines may have moved */
};

/* The report must outlive it. */
NEVER_NULL struct source_shelf *source_shelf_create(const struct report *report);
void source_shelf_destroy(struct source_shelf *shelf);

/* Whether the recording has that file's text. */
bool source_shelf_holds(const struct source_shelf *shelf, const char *path);

/*
 * `path` is the file of a place. A text that was recorded comes before the file on disk. After a
 * failure `file` is empty.
 */
bool source_file_read(struct source_file *file, const struct source_shelf *shelf, const char *path,
                      struct error *error);
void source_file_free(struct source_file *file);

#endif
