/* The directories that runs leave beside their outputs. Only the user removes them. */
#ifndef BASE_FILES_RUNS_H
#define BASE_FILES_RUNS_H

#include <stdint.h>

#define RUN_PREFIX "run-"

/* The bytes of disk that the runs in `parent` take. What cannot be read counts as nothing. */
uint64_t runs_room(const char *parent);

#endif
