/* A fresh directory of files, which is removed with them unless it is kept. */
#ifndef BASE_FILES_OUTPUT_DIRECTORY_H
#define BASE_FILES_OUTPUT_DIRECTORY_H

#include <sys/types.h>

#include "base/error.h"

struct output_directory {
    int parent_fd;
    int fd;
    char *path;        /* absolute */
    char *made_parent; /* NULL if the parent was there before */
    mode_t file_mode;
    bool kept;
};

/*
 * Makes PARENT/PREFIX followed by random digits, and PARENT itself if need be. A link at
 * PARENT is refused unless `follow_link`. `file_mode` is as for output_create().
 */
bool output_directory_create(struct output_directory *directory, const char *parent,
                             bool follow_link, const char *prefix, mode_t file_mode,
                             struct error *error);
/* Creates a file in it, from any thread. Returns -1 on failure. */
int output_directory_add(const struct output_directory *directory, const char *name,
                         struct error *error);
/* Waits until it and its files are on the disk. */
bool output_directory_sync(const struct output_directory *directory, struct error *error);
void output_directory_keep(struct output_directory *directory);
/* Always call this last, also after a failure. */
void output_directory_close(struct output_directory *directory);

#endif
