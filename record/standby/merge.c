#include "record/standby/merge.h"

#include "base/files/file.h"
#include "perfdata/sample.h"
#include "perfdata/sideband.h"
#include "perfdata/survey.h"
#include "record/sampler_join.h"
#include "record/standby/verdicts.h"

#define BATCH_SIZE (1u << 20)

/* The sampler takes its own start for the exec, which would cut a process in two. */
struct late_execs {
    const struct ledger *ledger;
    struct recording recording;
    ARRAY(uint64_t) offsets;
};

static const char *note_late_exec(void *context, const struct record *record)
{
    struct late_execs *late = context;
    struct comm_event comm;
    struct sample trailer;
    if (record->type == PERFDATA_COMM && comm_event_parse(record, &comm) && comm.is_exec &&
        sample_parse_trailer(&late->recording, record, &trailer) &&
        verdicts_begin_earlier(late->ledger, comm.pid, trailer.time))
        *ARRAY_PUSH(&late->offsets) = late->recording.data_offset + record->position;
    return NULL;
}

/* The recording's faults are for the injector to tell. */
static void find_late_execs(struct late_execs *late, const char *path)
{
    struct warnings ignored = {0};
    struct error error;
    if (recording_open(&late->recording, path, 0, &ignored, &error))
        recording_survey(&late->recording, note_late_exec, late, &ignored, &error);
    recording_close(&late->recording);
    warnings_free(&ignored);
}

static bool make_mere_name(int recording, uint64_t offset)
{
    const uint16_t misc = PERFDATA_MISC_USER;
    return file_write_at(recording, &misc, sizeof misc,
                         offset + offsetof(struct perfdata_record_header, misc));
}

static struct standby_losses append_honoured(const struct ledger *ledger, struct spool *spool,
                                             int recording)
{
    struct standby_losses losses = {.lacked_room = !spool_rewind(spool, ledger)};
    struct buffer batch = {0};
    for (bool goes_on = true; goes_on;) {
        struct ticket ticket;
        size_t before = batch.count;
        goes_on = spool_next(spool, &ticket, &batch);
        if (goes_on && verdicts_honour(ledger, ticket, batch.items + before))
            losses.overflowed |=
                record_header_at(batch.items + before).type == PERFDATA_LOST_SAMPLES;
        else
            batch.count = before;
        if (goes_on && batch.count < BATCH_SIZE)
            continue;
        if (!sampler_append(recording, &batch)) {
            losses.lacked_room = true;
            goes_on = false;
        }
        batch.count = 0;
    }
    free(batch.items);
    return losses;
}

struct standby_losses merge_spool(struct ledger *ledger, struct spool *spool, const char *path,
                                  int recording)
{
    if (!verdicts_settle(ledger))
        return (struct standby_losses){0};
    struct late_execs late = {.ledger = ledger};
    find_late_execs(&late, path);
    struct standby_losses losses = append_honoured(ledger, spool, recording);
    /* Without the kernel's exec, the old program's names would stay. */
    for (size_t i = 0; !losses.lacked_room && i < late.offsets.count; i++)
        losses.lacked_room = !make_mere_name(recording, late.offsets.items[i]);
    free(late.offsets.items);
    return losses;
}
