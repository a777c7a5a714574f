/* A text file, read whole and taken apart in place. */
#ifndef BASE_FILES_TEXT_FILE_H
#define BASE_FILES_TEXT_FILE_H

#include "base/buffer.h"
#include "base/error.h"

#define TEXT_FILE_MAX_SIZE (UINT64_C(2) << 30)

/* Reads to the end, since files in /proc claim to be empty. Ends `text` with a NUL. */
bool text_file_read(int fd, const char *path, struct buffer *text, struct error *error);
/* Cuts off the next line. A last one without a newline may be half written, and is left out. */
char *text_file_next_line(char **rest);
/* Steps over a hexadecimal number, with or without 0x, and the blanks after it. */
bool text_file_hex(char **rest, uint64_t *value);

#endif
