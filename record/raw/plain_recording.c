#include "record/raw/plain_recording.h"

#include <inttypes.h>

#include "inject/build_id_table.h"
#include "inject/unwinding.h"
#include "native/kernel_symbols.h"
#include "perfdata/build_ids.h"
#include "record/raw/replacement.h"
#include "record/raw/unhooked_calls.h"

static void list_kernel(struct buffer *table)
{
    struct build_id id = kernel_running_build_id();
    size_t size = (size_t)min_u64(id.size, PERFDATA_BUILD_ID_SIZE);
    if (!size)
        return;
    build_id_entry_append(table, &(struct build_id_entry){id.bytes, size, "[kernel.kallsyms]"});
    buffer_patch(table, offsetof(struct perfdata_record_header, misc),
                 PERFDATA_MISC_KERNEL | PERFDATA_MISC_BUILD_ID_SIZE, sizeof(uint16_t));
}

static bool write_again(const struct session *session, struct scan *scan, struct error *error)
{
    struct recording *recording = &scan->recording;
    struct buffer build_ids = {0};
    /* perf was told to make no table of build-ids. */
    if (!session->request->uses_sampler) {
        list_kernel(&build_ids);
        build_id_table_add_files(&build_ids, scan, NULL);
    }
    if (session->request->copies_when_needed) {
        events_join(&recording->events);
        recording_drop_feature(recording, PERFDATA_FEATURE_EVENT_DESC);
    }
    recording->compressed_type = 0;
    recording_drop_feature(recording, PERFDATA_FEATURE_COMPRESSED);
    bool ok = replace_recording(scan, session->workspace.recording,
                                &(struct changes){.build_ids = build_ids}, error);
    free(build_ids.items);
    return ok;
}

static bool unwind(const struct session *session, struct recording *unwound, bool *lacks_calls,
                   struct error *error)
{
    const struct record_request *request = session->request;
    struct analysis_options options = {.input = session->workspace.recording};
    struct analysis analysis;
    struct unwinding_totals totals = {0};
    bool ok = analysis_open(&analysis, &options, error);
    const struct buffer *deleted = &session->deleted_files;
    if (ok && deleted->count)
        buffer_bytes(recording_reset_feature(&analysis.scan.recording, PERFDATA_FEATURE_BUILD_ID),
                     deleted->items, deleted->count);
    ok = ok && unwind_recording(&analysis,
                                request->copies_when_needed ? UNWIND_INTO_FIRST_EVENT
                                                            : UNWIND_EVERY_SAMPLE,
                                unwound, &totals, error);
    *lacks_calls = ok && unhooked_calls_exist(&analysis);
    analysis_close(&analysis);
    if (ok && (!request->copies_when_needed || session->perf.watch.has_switched))
        request_tell(request, NEWS_DETAIL, "unwound %" PRIu64 " stacks; %" PRIu64 " are cut",
                     totals.unwound, totals.cut);
    return ok;
}

bool make_recording_plain(const struct session *session, struct error *error)
{
    struct recording unwound;
    bool lacks_calls = false;
    if (!unwind(session, &unwound, &lacks_calls, error))
        return false;
    struct scan scan;
    struct scan_options options = {.path = session->workspace.recording, .opened = &unwound};
    struct warnings ignored = {0};
    bool ok = scan_open(&scan, &options, &ignored, error) && write_again(session, &scan, error);
    scan_close(&scan);
    warnings_free(&ignored);
    return ok && (!lacks_calls || unhooked_calls_mark(session->workspace.recording, error));
}
