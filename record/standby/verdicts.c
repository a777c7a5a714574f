#include "record/standby/verdicts.h"

#include "base/search.h"
#include "base/sort.h"

/* A process that lives on may yet store it. */
static bool was_never_stored(const struct ledger_life *life, uint64_t time)
{
    return life->has_ended && time > life->stored_to;
}

bool verdicts_settle(struct ledger *ledger)
{
    struct ledger_life *lives = ledger->lives.items;
    ARRAY_FOR_EACH(thread, &ledger->threads)
        lives[thread->life].is_needed |= thread->has_samples && !ledger_is_claimed(ledger, thread);
    bool any = false;
    for (size_t i = ledger->lives.count; i--;) {
        lives[i].is_needed |= was_never_stored(&lives[i], lives[i].last_sample);
        if (lives[i].is_needed && lives[i].needs_parent)
            lives[lives[i].parent].is_needed = true;
        any |= lives[i].is_needed;
    }
    ARRAY_SORT_BY(&ledger->entries, inner_pid);
    return any;
}

static void put_id(uint8_t *record, size_t offset, uint32_t id)
{
    memcpy(record + offset, &id, sizeof id);
}

static void put_parent(uint8_t *record, const struct ledger_life *parent)
{
    if (parent->inner_pid == parent->pid)
        return;
    put_id(record, offsetof(struct perfdata_task, parent_pid), parent->inner_pid);
    put_id(record, offsetof(struct perfdata_task, parent_tid), parent->inner_pid);
}

/* Where a thread's id in its namespace is unknown, only its samples stay, with the id we see. */
static bool translate(const struct ledger *ledger, const struct ledger_life *life,
                      const struct ledger_thread *thread, uint8_t *record)
{
    struct perfdata_record_header header = record_header_at(record);
    bool is_task = header.type == PERFDATA_FORK || header.type == PERFDATA_EXIT;
    if (header.type == PERFDATA_FORK)
        put_parent(record, thread ? life : &ledger->lives.items[life->parent]);
    if (life->inner_pid == life->pid || header.type == PERFDATA_LOST_SAMPLES)
        return true;
    uint32_t tid = thread ? thread->inner_tid : life->inner_pid;
    size_t pid_at = header.type == PERFDATA_SAMPLE ? offsetof(struct perfdata_sample_start, pid)
                                                   : sizeof header;
    put_id(record, pid_at, life->inner_pid);
    if (tid)
        put_id(record, is_task ? offsetof(struct perfdata_task, tid) : pid_at + sizeof tid, tid);
    return tid || header.type == PERFDATA_SAMPLE;
}

bool verdicts_honour(const struct ledger *ledger, struct ticket ticket, uint8_t *record)
{
    const struct ledger_thread *thread =
        ticket.thread == NO_INDEX ? NULL : &ledger->threads.items[ticket.thread];
    const struct ledger_life *life = &ledger->lives.items[ticket.life];
    bool is_covered =
        ledger_leaves_to_sampler(ledger, ticket) && !was_never_stored(life, ticket.time);
    if (is_covered || (thread && thread->is_samplers_own))
        return false;
    struct perfdata_record_header header = record_header_at(record);
    /* The sampler reports the data that matters, and would never say when the rest has gone. */
    if (life->was_entered && header.type == PERFDATA_MMAP2 && header.misc & PERFDATA_MISC_MMAP_DATA)
        return false;
    return life->is_needed && translate(ledger, life, thread, record);
}

bool verdicts_begin_earlier(const struct ledger *ledger, uint32_t pid, uint64_t time)
{
    const struct ledger_entry *entries = ledger->entries.items;
    size_t count = COUNT_PASSING(ledger->entries.count, i,
                                 entries[i].inner_pid < pid ||
                                     (entries[i].inner_pid == pid && entries[i].time <= time));
    if (!count || entries[count - 1].inner_pid != pid)
        return false;
    const struct ledger_life *life = &ledger->lives.items[entries[count - 1].life];
    return life->is_needed && !life->is_adopted;
}
