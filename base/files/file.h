/* Small helpers for files and paths. */
#ifndef BASE_FILES_FILE_H
#define BASE_FILES_FILE_H

#include <poll.h>
#include <sys/stat.h>

#include "base/error.h"

#define FILE_TIME_SLACK 2 /* seconds: some file systems keep coarse times */

/*
 * After a failed read (POLLIN) or write (POLLOUT): whether to try again. It waits for a pipe that
 * another process made non-blocking, as node does with its standard streams.
 */
bool file_can_retry(int fd, short event);
/* These write all of it, or set errno. */
bool file_write(int fd, const void *bytes, size_t size);
bool file_write_at(int fd, const void *bytes, size_t size, uint64_t offset);
/* Sends it on its way to the disk, so that file_sync() has less to wait for. */
void file_begin_sync(int fd);
/* Waits until it is on the disk, or sets errno. */
bool file_sync(int fd);

/* Whether it belongs to us or to root. */
bool file_is_trusted(const struct stat *status);

/* A private file with no name, which vanishes when closed. Returns -1 on failure. */
int spool_create(struct error *error);
/* $TMPDIR, else /var/tmp, which unlike /tmp is seldom kept in memory. */
const char *spool_directory(void);

/* "-", which names standard input or output. */
bool path_is_dash(const char *path);
/* Such as /dev/stdout or /dev/fd/3. */
bool path_names_a_descriptor(const char *path);
#define PATH_RANDOM_DIGITS 6
/* PARENT/PREFIX and that many random digits. Free the result. */
NEVER_NULL char *path_with_random_end(const char *parent, const char *prefix);
/* What follows the last slash. */
const char *path_base(const char *path);
/* What precedes it, or ".". Free the result. */
NEVER_NULL char *path_directory(const char *path);

#endif
