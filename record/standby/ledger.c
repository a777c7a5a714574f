#include "record/standby/ledger.h"

#include <stdio.h>

#include "analysis/dump_name.h"
#include "analysis/sources/live_process.h"
#include "base/number.h"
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

static void end_life(struct ledger *ledger, uint32_t pid)
{
    uint32_t life = find(ledger, BY_PID, pid);
    if (life != NO_INDEX)
        ledger->lives.items[life].has_ended = true;
}

static struct ledger_life *begin_life(struct ledger *ledger, uint32_t pid)
{
    *ARRAY_PUSH(&ledger->lives) =
        (struct ledger_life){.parent = NO_INDEX, .pid = pid, .inner_pid = pid};
    *number_map_at(&ledger->current, pid, BY_PID) = ledger->lives.count;
    return ARRAY_LAST(&ledger->lives);
}

static void take_fork(struct ledger *ledger, const struct task_event *task)
{
    uint32_t parent = find(ledger, BY_PID, task->parent_pid);
    if (parent == NO_INDEX) {
        *number_map_at(&ledger->current, task->tid, BY_PID) = 0;
    } else if (task->pid != task->parent_pid) {
        struct ledger_life *child = begin_life(ledger, task->pid);
        child->parent = parent;
        child->needs_parent = !ledger->lives.items[parent].is_sampled;
    } else {
        *ARRAY_PUSH(&ledger->threads) = (struct ledger_thread){.life = parent};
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

/* False if the name is no saying of our run's sampler. */
static bool take_saying(struct ledger *ledger, uint32_t index, const char *name, uint64_t time)
{
    char start[16];
    size_t length = (size_t)snprintf(start, sizeof start, SAYING_START, ledger->lease_tag);
    if (!text_starts_with(name, start) || !name[length])
        return false;
    struct ledger_life *life = &ledger->lives.items[index];
    uint32_t number = (uint32_t)strtoul(name + length + 1, NULL, 10);
    struct ledger_thread *thread = thread_in(ledger, index, number);
    if (name[length] == SAYS_SAMPLING) {
        *ARRAY_PUSH(&ledger->entries) = (struct ledger_entry){number, time, index};
        life->was_entered = life->is_sampled = true;
        life->inner_pid = number;
    } else if (name[length] == SAYS_STORING) {
        life->stored_to = time - number * (MILLISECOND / 1000);
    } else if (name[length] == SAYS_STOPPED) {
        life->is_sampled = false;
    } else if (life->inner_pid != life->pid) {
        number_map_at(&ledger->inner_claims, index, number);
    } else if (thread) {
        thread->is_claimed = true;
    }
    return true;
}

/* False for a name that is the sampler's. */
static bool take_name(struct ledger *ledger, const struct comm_event *comm, uint64_t time)
{
    if (comm->is_exec) {
        end_life(ledger, comm->pid);
        begin_life(ledger, comm->pid);
    }
    uint32_t life = find(ledger, BY_PID, comm->pid);
    if (life == NO_INDEX || comm->tid == comm->pid)
        return true;
    struct ledger_thread *thread = thread_in(ledger, life, comm->tid);
    bool is_samplers = text_starts_with(comm->name, SAMPLER_THREAD_PREFIX);
    if (thread)
        thread->is_samplers_own |= is_samplers;
    return !is_samplers && !take_saying(ledger, life, comm->name, time);
}

bool ledger_is_claimed(const struct ledger *ledger, const struct ledger_thread *thread)
{
    return thread->is_claimed || thread->is_samplers_own ||
           number_map_find(&ledger->inner_claims, thread->life, thread->inner_tid);
}

bool ledger_leaves_to_sampler(const struct ledger *ledger, struct ticket ticket)
{
    return ticket.is_doubtful && (ticket.thread == NO_INDEX ||
                                  ledger_is_claimed(ledger, &ledger->threads.items[ticket.thread]));
}

bool ledger_is_stored(const struct ledger *ledger, struct ticket ticket)
{
    return ticket.time <= ledger->lives.items[ticket.life].stored_to &&
           ledger_leaves_to_sampler(ledger, ticket);
}

static bool is_marker(const struct record *record)
{
    struct mmap_event mapping;
    struct dump_name name;
    return mmap_event_parse(record, &mapping) && dump_name_parse(mapping.path, &name);
}

/* `thread` is NULL for the first. */
static bool takes_sample(struct ledger_life *life, struct ledger_thread *thread, uint32_t tid,
                         uint64_t time)
{
    bool is_inside = thread && life->inner_pid != life->pid;
    if (is_inside && !thread->inner_tid)
        thread->inner_tid = live_process_read(tid).inner_pid;
    if (!life->is_sampled) {
        life->is_needed = true;
        return true;
    }
    /* It has ended already, and nothing else tells which of the sampler's threads it was. */
    if (is_inside && !thread->inner_tid)
        return false;
    if (thread)
        thread->has_samples = true;
    life->last_sample = time;
    return true;
}

static bool give_ticket(struct ledger *ledger, const struct record *record, uint32_t pid,
                        uint32_t tid, struct ticket *ticket)
{
    ticket->life = find(ledger, BY_PID, pid);
    if (ticket->life == NO_INDEX)
        return false;
    struct ledger_life *life = &ledger->lives.items[ticket->life];
    bool is_mapping = record->type == PERFDATA_MMAP2;
    struct ledger_thread *thread = is_mapping ? NULL : thread_in(ledger, ticket->life, tid);
    if (thread && thread->is_samplers_own)
        return false;
    ticket->thread = thread ? (uint32_t)(thread - ledger->threads.items) : NO_INDEX;
    /* New threads inherit a name, and the sampler learns of one only with a sample. */
    ticket->is_doubtful = life->is_sampled && (thread || record->type != PERFDATA_COMM);
    if (record->type == PERFDATA_SAMPLE || record->type == PERFDATA_LOST)
        return takes_sample(life, thread, tid, ticket->time);
    life->is_needed |= is_mapping && !life->is_sampled && is_marker(record);
    return true;
}

bool ledger_enter(struct ledger *ledger, const struct record *record, const struct sample *about,
                  struct ticket *ticket)
{
    struct task_event task = {.pid = about->pid, .tid = about->tid};
    struct comm_event comm;
    ticket->time = about->time;
    switch (record->type) {
    case PERFDATA_FORK:
        task_event_parse(record, &task);
        take_fork(ledger, &task);
        break;
    case PERFDATA_EXIT:
        task_event_parse(record, &task);
        if (task.pid == task.tid)
            end_life(ledger, task.pid);
        break;
    case PERFDATA_COMM:
        return comm_event_parse(record, &comm) && take_name(ledger, &comm, about->time) &&
               give_ticket(ledger, record, comm.pid, comm.tid, ticket);
    case PERFDATA_LOST: /* The thread that is sampled next stands for those that were not. */
    case PERFDATA_SAMPLE:
    case PERFDATA_MMAP2:
        break;
    default:
        return false;
    }
    return give_ticket(ledger, record, task.pid, task.tid, ticket);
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
    struct ledger_life *life = begin_life(ledger, pid);
    life->is_adopted = true;
    life->was_entered = life->is_sampled = is_sampled;
    if (is_sampled)
        life->inner_pid = live_process_read(pid).inner_pid;
}

void ledger_free(struct ledger *ledger)
{
    free(ledger->lives.items);
    free(ledger->threads.items);
    free(ledger->entries.items);
    number_map_free(&ledger->current);
    number_map_free(&ledger->inner_claims);
}
