#include "libjitsampler/long_waits.h"

#include <stdlib.h>

#include "libjitsampler/records.h"

struct jsmp_last_wait {
    struct jsmp_last_wait *next;
    uint64_t tid;
    uint64_t weight_position;
};

static struct jsmp_last_wait **link_to(struct jsmp_long_waits *waits, uint64_t tid)
{
    struct jsmp_last_wait **link = &waits->by_thread[tid % WAIT_BUCKETS];
    while (*link && (*link)->tid != tid)
        link = &(*link)->next;
    return link;
}

static void remember(struct jsmp_long_waits *waits, uint64_t tid)
{
    struct jsmp_last_wait **link = link_to(waits, tid);
    if (!*link && !(*link = calloc(1, sizeof **link)))
        return;
    (*link)->tid = tid;
    (*link)->weight_position = waits->position + offsetof(struct perfdata_sample_start, period);
}

static void forget(struct jsmp_last_wait **link)
{
    struct jsmp_last_wait *wait = *link;
    if (wait)
        *link = wait->next;
    free(wait);
}

void jsmp_long_waits_follow(void *long_waits, const void *record, size_t size)
{
    struct jsmp_long_waits *waits = long_waits;
    uint32_t type = ((const struct perfdata_record_header *)record)->type;
    if (type == LONGER_WAIT) {
        const struct longer_wait *news = record;
        const struct jsmp_last_wait *wait = *link_to(waits, news->tid);
        if (wait)
            jsmp_file_write(waits->file, wait->weight_position, &news->weight, sizeof news->weight);
        return;
    }
    uint64_t last_field = ((const uint64_t *)record)[size / sizeof last_field - 1];
    if (type == PERFDATA_SAMPLE && last_field == PERFDATA_VM_STATE_ID(PERFDATA_STATE_WAITING))
        remember(waits, ((const struct perfdata_sample_start *)record)->tid);
    if (type == PERFDATA_EXIT)
        forget(link_to(waits, ((const struct perfdata_task *)record)->tid));
    waits->position += size;
}

void jsmp_long_waits_free(struct jsmp_long_waits *waits)
{
    for (size_t i = 0; i < WAIT_BUCKETS; i++)
        while (waits->by_thread[i])
            forget(&waits->by_thread[i]);
}
