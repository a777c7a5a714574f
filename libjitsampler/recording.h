/*
 * A perf.data file that is readable at every moment, and that several processes can add to.
 *
 *     header | attribute | a copy of the feature table | features | records | feature table
 *
 * Records count only once the header says so. Readers look for the feature table just after them,
 * so while new records overwrite it, the header says that there are no features.
 */
#ifndef LIBJITSAMPLER_RECORDING_H
#define LIBJITSAMPLER_RECORDING_H

#include "libjitsampler/system.h"
#include "perfdata/layout.h"

#define RECORDING_FEATURE_COUNT 4

struct jsmp_file_start {
    struct perfdata_header header;
    uint64_t own_cpu_time; /* see perfdata/layout.h */
    uint64_t event_id;
    struct perfdata_attr attr;
    struct perfdata_section ids;
    struct perfdata_section feature_table[RECORDING_FEATURE_COUNT];
};

struct jsmp_recording {
    struct jsmp_file *file;
    struct perfdata_attr attr;
    struct jsmp_file_start start; /* as of the last commit, by any process */
    uint32_t process_id;
    uint64_t told_cpu_time; /* our part of `own_cpu_time` */
    int error;              /* since the batch began */
    uint64_t written;       /* of this batch */
    size_t buffered;
    uint8_t buffer[64 << 10];
};

int jsmp_recording_open(struct jsmp_recording *recording, const jitsampler *sampler);
/* Also after a failure to open. */
void jsmp_recording_close(struct jsmp_recording *recording);

/* A batch that began must be committed. -EBUSY: another process is in one. */
int jsmp_recording_begin(struct jsmp_recording *recording);
bool jsmp_recording_is_empty(const struct jsmp_recording *recording);
/* A record, or a piece of one. */
void jsmp_recording_add(struct jsmp_recording *recording, const void *bytes, size_t size);
/* Where in the file the next record will be. */
uint64_t jsmp_recording_position(const struct jsmp_recording *recording);
int jsmp_recording_commit(struct jsmp_recording *recording);

#endif
