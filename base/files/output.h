/* A file that appears whole or not at all. */
#ifndef BASE_FILES_OUTPUT_H
#define BASE_FILES_OUTPUT_H

#include <stdio.h>
#include <sys/stat.h>

#include "base/error.h"

struct output {
    int fd;
    bool stream; /* standard output, a pipe or a device: written directly, and cannot seek */
    char *name;  /* for messages */
    char *path;
    char *temporary; /* NULL while the file has no name */
    FILE *text;
    bool keeps_old; /* may be set before the commit: a file that it replaces stays as PATH.old */
};

/*
 * "-" is standard output. A regular file or symbolic link at `path` is replaced, never written
 * through. `mode` is the most that the new file allows: see output_mode_for().
 */
bool output_create(struct output *output, const char *path, mode_t mode, struct error *error);
/* A buffered view for text, which output_commit() flushes and checks. */
NEVER_NULL FILE *output_text(struct output *output);
/* Whether the commit would take the place of a file that has contents. */
bool output_replaces_a_file(const struct output *output);
/* Free the result. */
NEVER_NULL char *output_old_path(const char *path);
/* Syncs it first if it replaces a file. Also removes what killed runs left of the same output. */
bool output_commit(struct output *output, struct error *error);
/* Always call this last, also after a failure. It discards what was not committed. */
void output_close(struct output *output);

/* An output must not replace an input. */
bool output_would_replace(const char *path, const struct stat *input);
/* Whether printing would spoil it. Nothing is lost on a terminal or in /dev/null. */
bool output_shares_standard_output(const char *path);
/* Whether two paths lead to one file, which need not exist yet. */
bool outputs_collide(const char *path, const char *other);

/* A mode that lets nobody read an output who could not read this input. AND them for several. */
mode_t output_mode_for(const struct stat *input);
/* What is left of such a mode in a directory that hands its own group to new files. */
mode_t output_mode_in(const struct stat *directory, mode_t mode);

#endif
