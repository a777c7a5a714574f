/* Source text as people save it, made into lines that are safe to show. */
#ifndef REPORT_SOURCE_TEXT_LINES_H
#define REPORT_SOURCE_TEXT_LINES_H

#include "report/source_files.h"

/* Adds the lines to `file`. `path` tells the language. False if the bytes are no text. */
bool text_lines_split(struct source_file *file, const char *path, const uint8_t *bytes,
                      size_t size);

#endif
