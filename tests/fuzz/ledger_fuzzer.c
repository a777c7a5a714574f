/*
 * Each byte of the input is a step of one of a few processes, of which the standby's ledger hears.
 * No sample may count twice, and none may be missing unless news was lost.
 */
#include <stdio.h>

#include "libjitsampler/preload/lease.h"
#include "perfdata/sideband.h"
#include "record/standby/verdicts.h"
#include "tests/fuzz/harness.h"

#define PROCESSES 4u
#define FIRST_ID 5000000u /* no real process has one */
#define TAG 0xabcu

enum role {
    MAIN,
    REGISTERED,
    FOREIGN,
    WORKER,
    ROLES,
};

struct process {
    uint32_t tids[ROLES]; /* 0 for a thread that it does not have */
    bool is_sampled;
    size_t first_unstored; /* of the world's samples */
};

struct taken {
    struct ticket ticket;
    uint32_t pid;
    bool has_ticket, is_samplers, is_stored;
};

struct world {
    struct ledger ledger;
    struct process processes[PROCESSES];
    ARRAY(struct taken) samples;
    struct buffer bytes;
    uint64_t time;
    uint32_t ids;
    bool is_deaf, was_deaf;
};

/* Passes on the record that `bytes` holds. */
static bool tell(struct world *world, uint32_t pid, uint32_t tid, struct ticket *ticket)
{
    struct record record;
    record_end(&world->bytes, 0);
    record_frame(&(struct cursor){.next = world->bytes.items, .left = world->bytes.count}, &record);
    world->bytes.count = 0;
    struct sample about = {.pid = pid, .tid = tid, .time = ++world->time};
    return !world->is_deaf && ledger_enter(&world->ledger, &record, &about, ticket);
}

static void tell_task(struct world *world, uint32_t type, uint32_t pid, uint32_t tid,
                      uint32_t parent)
{
    record_begin(&world->bytes, type, 0);
    buffer_bytes(&world->bytes, (uint32_t[]){pid, parent, tid, parent}, 4 * sizeof pid);
    tell(world, pid, tid, &(struct ticket){0});
}

static void tell_name(struct world *world, const struct process *process, enum role role,
                      uint16_t misc, const char *name)
{
    record_begin(&world->bytes, PERFDATA_COMM, misc);
    buffer_u32(&world->bytes, process->tids[MAIN]);
    buffer_u32(&world->bytes, process->tids[role]);
    buffer_string(&world->bytes, name);
    tell(world, process->tids[MAIN], process->tids[role], &(struct ticket){0});
}

static void say(struct world *world, const struct process *process, enum saying saying,
                uint32_t number)
{
    char name[32];
    snprintf(name, sizeof name, SAYING_START "%c%u", TAG, saying, (unsigned)number);
    tell_name(world, process, WORKER, 0, name);
}

static void start_thread(struct world *world, struct process *process, enum role role)
{
    process->tids[role] = FIRST_ID + world->ids++;
    tell_task(world, PERFDATA_FORK, process->tids[MAIN], process->tids[role], process->tids[MAIN]);
}

static void store(struct world *world, struct process *process)
{
    if (process->tids[REGISTERED])
        say(world, process, SAYS_THREAD, process->tids[REGISTERED]);
    say(world, process, SAYS_STORING, 0);
    for (; process->first_unstored < world->samples.count; process->first_unstored++) {
        struct taken *sample = &world->samples.items[process->first_unstored];
        sample->is_stored |= sample->is_samplers && sample->pid == process->tids[MAIN];
    }
}

static void switch_sampler(struct world *world, struct process *process)
{
    if (process->is_sampled) {
        store(world, process);
    } else {
        start_thread(world, process, WORKER);
        tell_name(world, process, WORKER, 0, SAMPLER_THREAD_PREFIX "file");
        process->first_unstored = world->samples.count;
    }
    process->is_sampled = !process->is_sampled;
    say(world, process, process->is_sampled ? SAYS_SAMPLING : SAYS_STOPPED, process->tids[MAIN]);
}

static void take_sample(struct world *world, const struct process *process, enum role role)
{
    struct taken sample = {.pid = process->tids[MAIN],
                           .is_samplers = process->is_sampled && role != FOREIGN};
    if (!world->is_deaf && !ledger_knows(&world->ledger, sample.pid))
        ledger_adopt(&world->ledger, sample.pid, process->tids[WORKER] != 0);
    record_begin(&world->bytes, PERFDATA_SAMPLE, 0);
    sample.has_ticket = tell(world, sample.pid, process->tids[role], &sample.ticket);
    *ARRAY_PUSH(&world->samples) = sample;
}

static void run_exec(struct world *world, struct process *process)
{
    *process = (struct process){.tids[MAIN] = process->tids[MAIN]};
    tell_name(world, process, MAIN, PERFDATA_MISC_COMM_EXEC, "program");
}

static void end_process(struct world *world, struct process *process)
{
    if (process->tids[MAIN])
        tell_task(world, PERFDATA_EXIT, process->tids[MAIN], process->tids[MAIN], 1);
    *process = (struct process){0};
}

static void switch_hearing(struct world *world)
{
    world->is_deaf = !world->is_deaf;
    world->was_deaf = true;
    if (!world->is_deaf)
        ledger_forget_the_living(&world->ledger);
}

static void take_step(struct world *world, unsigned step, unsigned which, enum role role)
{
    struct process *process = &world->processes[which];
    if (!process->tids[MAIN]) {
        process->tids[MAIN] = FIRST_ID + world->ids++;
        tell_task(world, PERFDATA_FORK, process->tids[MAIN], process->tids[MAIN],
                  world->processes->tids[MAIN]);
    } else if (step == 0) {
        run_exec(world, process);
    } else if (step == 1 && which) {
        end_process(world, process);
    } else if (step == 2 || step == 3) {
        switch_sampler(world, process);
    } else if (step == 4 && role == MAIN) {
        switch_hearing(world);
    } else if (step < 8 && process->is_sampled) {
        store(world, process);
    } else if (role != WORKER) {
        if (!process->tids[role])
            start_thread(world, process, role);
        take_sample(world, process, role);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct world world = {.ledger.lease_tag = TAG, .processes[0].tids[MAIN] = FIRST_ID, .ids = 1};
    run_exec(&world, world.processes);
    for (size_t i = 0; i < size; i++)
        take_step(&world, bytes[i] >> 4, bytes[i] >> 2 & 3, bytes[i] & 3);
    if (world.is_deaf)
        switch_hearing(&world);
    for (size_t i = 0; i < PROCESSES; i++)
        end_process(&world, &world.processes[i]);
    verdicts_settle(&world.ledger);
    ARRAY_FOR_EACH(sample, &world.samples) {
        struct perfdata_sample_start record = {.header.type = PERFDATA_SAMPLE};
        bool is_added = sample->has_ticket && !ledger_is_stored(&world.ledger, sample->ticket) &&
                        verdicts_honour(&world.ledger, sample->ticket, (uint8_t *)&record);
        REQUIRE(!(is_added && sample->is_stored));
        REQUIRE(is_added || sample->is_stored || world.was_deaf);
    }
    ledger_free(&world.ledger);
    free(world.samples.items);
    free(world.bytes.items);
    return 0;
}
