/* The global variables of a running process's programs and libraries. */
#ifndef RECORD_ATTACH_STATIC_DATA_H
#define RECORD_ATTACH_STATIC_DATA_H

#include "record/attach/running.h"

#define MOST_STATIC_DATA (8u << 20) /* of each file */

struct static_data {
    uint64_t address;
    const uint64_t *words;
    size_t count;
};

/* Shows `search` those of each file that `is_wanted`. `memory` is the process's /proc/PID/mem. */
void static_data_search(const struct running *process, int memory,
                        bool (*is_wanted)(const char *name),
                        void (*search)(const struct static_data *data, void *context),
                        void *context);

#endif
