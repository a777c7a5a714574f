#include "record/standby/ledger.h"

#include <stdio.h>

#include "analysis/dump_name.h"
#include "analysis/sources/live_process.h"
#include "base/text.h"
#include "libjitsampler/preload/lease.h"
#include "perfdata/sideband.h"

enum id_kind {
    BY_PID,
    BY_TID,
};

static uint32_t find(const struct ledger *ledger, enum id_kind kind, uint32_t id)
{
    const uint64_t *found = number_map_find(&ledger->current, id, kind);
    return found && *found ? (uint32_t)*found - 1 : NO_INDEX;
}

static void begin_life(struct ledger *ledger, uint32_t pid, uint32_t parent)
{
    *ARRAY_PUSH(&ledger->lives) = (struct ledger_life){.parent = parent};
    *number_map_at(&ledger->current, pid, BY_PID) = ledger->lives.count;
}

static void take_fork(struct ledger *ledger, const struct task_event *task)
{
    uint32_t life = find(ledger, BY_PID, task->parent_pid);
    if (life == NO_INDEX) {
        *number_map_at(&ledger->current, task->tid, BY_PID) = 0;
    } else if (task->pid != task->parent_pid) {
        struct ledger_life parent = ledger->lives.items[life];
        begin_life(ledger, task->pid, parent.is_sampled ? NO_INDEX : life);
        ARRAY_LAST(&ledger->lives)->parents_inner_pid = parent.inner_pid;
    } else {
        *ARRAY_PUSH(&ledger->threads) = (struct ledger_thread){.life = life};
        *number_map_at(&ledger->current, task->tid, BY_TID) = ledger->threads.count;
    }
}

/* NULL for a process's first thread, and for one of which nothing is known. */
static struct ledger_thread *thread_in(const struct ledger *ledger, uint32_t life, uint32_t tid)
{
    uint32_t index = find(ledger, BY_TID, tid);
    bool is_its_own = index != NO_INDEX && ledger->threads.items[index].life == life;
    return is_its_own ? &ledger->threads.items[index] : NULL;
}

static void take_saying(struct ledger *ledger, uint32_t index, const struct comm_event *comm)
{
    char start[16];
    size_t length = (size_t)snprintf(start, sizeof start, SAYING_START, ledger->lease_tag);
    if (!text_starts_with(comm->name, start) || !comm->name[length])
        return;
    struct ledger_life *life = &ledger->lives.items[index];
    uint32_t number = (uint32_t)strtoul(comm->name + length + 1, NULL, 10);
    struct ledger_thread *thread = thread_in(ledger, index, number);
    if (comm->name[length] == SAYS_SAMPLING) {
        life->was_entered = life->is_sampled = true;
        life->inner_pid = number == comm->pid ? 0 : number;
    } else if (comm->name[length] == SAYS_STOPPED) {
        life->is_sampled = false;
    } else if (life->inner_pid) {
        number_map_at(&ledger->inner_claims, index, number);
    } else if (thread) {
        thread->is_claimed = true;
    }
}

static void take_name(struct ledger *ledger, const struct comm_event *comm)
{
    if (comm->is_exec)
        begin_life(ledger, comm->pid, NO_INDEX);
    uint32_t life = find(ledger, BY_PID, comm->pid);
    struct ledger_thread *thread = thread_in(ledger, life, comm->tid);
    if (thread && text_starts_with(comm->name, SAMPLER_THREAD_PREFIX))
        thread->is_samplers_own = thread->is_claimed = true;
    if (thread && thread->is_samplers_own)
        take_saying(ledger, life, comm);
}

static bool is_claimed(const struct ledger *ledger, const struct ledger_thread *thread)
{
    return thread->is_claimed ||
           number_map_find(&ledger->inner_claims, thread->life, thread->inner_tid);
}

static bool is_marker(const struct record *record)
{
    struct mmap_event mapping;
    struct dump_name name;
    return mmap_event_parse(record, &mapping) && dump_name_parse(mapping.path, &name);
}

/* `thread` is NULL for the first. */
static bool takes_sample(struct ledger *ledger, struct ledger_thread *thread, uint32_t tid,
                         struct ticket *ticket)
{
    struct ledger_life *life = &ledger->lives.items[ticket->life];
    if (thread ? thread->is_samplers_own : life->is_sampled)
        return false;
    if (thread && life->inner_pid && !thread->inner_tid)
        thread->inner_tid = live_process_read(tid).inner_pid;
    /* It has ended already, and nothing else tells which of the sampler's threads it was. */
    if (thread && life->inner_pid && !thread->inner_tid)
        return false;
    if (!life->is_sampled) {
        ticket->awaits_claim = false;
        life->is_needed = true;
        return true;
    }
    thread->has_samples = true;
    return !is_claimed(ledger, thread);
}

static bool give_ticket(struct ledger *ledger, const struct record *record, uint32_t pid,
                        uint32_t tid, struct ticket *ticket)
{
    *ticket = (struct ticket){.life = find(ledger, BY_PID, pid)};
    if (ticket->life == NO_INDEX)
        return false;
    struct ledger_life *life = &ledger->lives.items[ticket->life];
    struct ledger_thread *thread = thread_in(ledger, ticket->life, tid);
    ticket->thread = thread ? (uint32_t)(thread - ledger->threads.items) : NO_INDEX;
    ticket->awaits_claim = thread && record->type != PERFDATA_MMAP2;
    if (record->type == PERFDATA_SAMPLE)
        return takes_sample(ledger, thread, tid, ticket);
    if (record->type == PERFDATA_MMAP2) {
        life->has_mappings = true;
        ticket->is_early_marker = !life->was_entered && is_marker(record);
    }
    return !life->inner_pid && (ticket->awaits_claim ? !thread->is_claimed : !life->is_sampled);
}

bool ledger_enter(struct ledger *ledger, const struct record *record, struct ticket *ticket)
{
    struct task_event task;
    struct comm_event comm;
    struct cursor body = record->body;
    switch (record->type) {
    case PERFDATA_FORK:
    case PERFDATA_EXIT:
        task_event_parse(record, &task);
        if (record->type == PERFDATA_FORK)
            take_fork(ledger, &task);
        return give_ticket(ledger, record, task.pid, task.tid, ticket);
    case PERFDATA_COMM:
        if (!comm_event_parse(record, &comm))
            return false;
        take_name(ledger, &comm);
        break;
    case PERFDATA_SAMPLE:
        cursor_u64(&body); /* its address */
        break;
    case PERFDATA_MMAP2:
        break;
    default:
        return false;
    }
    uint32_t pid = cursor_u32(&body);
    return give_ticket(ledger, record, pid, cursor_u32(&body), ticket);
}

static void put_id(uint8_t *record, size_t offset, uint32_t id)
{
    memcpy(record + offset, &id, sizeof id);
}

void ledger_translate(const struct ledger *ledger, struct ticket ticket, uint8_t *record)
{
    const struct ledger_life *life = &ledger->lives.items[ticket.life];
    struct perfdata_record_header header;
    memcpy(&header, record, sizeof header);
    if (header.type == PERFDATA_SAMPLE && life->inner_pid) {
        bool is_first = ticket.thread == NO_INDEX;
        put_id(record, offsetof(struct perfdata_sample_start, pid), life->inner_pid);
        put_id(record, offsetof(struct perfdata_sample_start, tid),
               is_first ? life->inner_pid : ledger->threads.items[ticket.thread].inner_tid);
    }
    if (header.type == PERFDATA_FORK && ticket.thread == NO_INDEX && life->parents_inner_pid) {
        put_id(record, offsetof(struct perfdata_task, parent_pid), life->parents_inner_pid);
        put_id(record, offsetof(struct perfdata_task, parent_tid), life->parents_inner_pid);
    }
}

void ledger_forget_the_living(struct ledger *ledger)
{
    /* The claim to any of these may have been among what was lost. */
    ARRAY_FOR_EACH(entry, &ledger->current.entries) {
        struct ledger_thread *thread =
            entry->second == BY_TID ? &ledger->threads.items[entry->value - 1] : NULL;
        if (thread && ledger->lives.items[thread->life].is_sampled)
            thread->is_claimed = true;
    }
    number_map_free(&ledger->current);
}

bool ledger_knows(const struct ledger *ledger, uint32_t pid)
{
    return find(ledger, BY_PID, pid) != NO_INDEX;
}

void ledger_adopt(struct ledger *ledger, uint32_t pid, bool is_sampled)
{
    begin_life(ledger, pid, NO_INDEX);
    ARRAY_LAST(&ledger->lives)->was_entered = ARRAY_LAST(&ledger->lives)->is_sampled = is_sampled;
}

bool ledger_settle(struct ledger *ledger)
{
    struct ledger_life *lives = ledger->lives.items;
    ARRAY_FOR_EACH(thread, &ledger->threads)
        lives[thread->life].is_needed |= thread->has_samples && !is_claimed(ledger, thread);
    bool any = false;
    for (size_t i = ledger->lives.count; i--;) {
        /* Even with no samples, its mappings tell where it left a dump. */
        lives[i].is_needed |= lives[i].has_mappings && !lives[i].was_entered;
        if (lives[i].is_needed && lives[i].parent != NO_INDEX)
            lives[lives[i].parent].is_needed = true;
        any |= lives[i].is_needed;
    }
    return any;
}

bool ledger_honours(const struct ledger *ledger, struct ticket ticket)
{
    const struct ledger_life *life = &ledger->lives.items[ticket.life];
    /* The sampler reports that dump again, and it must belong to one process. */
    if (ticket.is_early_marker && life->was_entered)
        return false;
    return life->is_needed &&
           !(ticket.awaits_claim && is_claimed(ledger, &ledger->threads.items[ticket.thread]));
}

void ledger_free(struct ledger *ledger)
{
    free(ledger->lives.items);
    free(ledger->threads.items);
    number_map_free(&ledger->current);
    number_map_free(&ledger->inner_claims);
}
