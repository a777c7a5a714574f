#include "report/threads.h"

#include "analysis/spellings/lookup.h"

static uint32_t find_state(const struct inventory *inventory, struct cursor body)
{
    cursor_take(&body, body.left - sizeof(uint64_t));
    const uint64_t *name = number_map_find(&inventory->states, cursor_u64(&body), 0);
    return name ? (uint32_t)*name : NO_INDEX;
}

struct thread_key thread_key_of(const struct sample_walk *sample, const struct inventory *inventory,
                                bool has_states)
{
    return (struct thread_key){
        .pid = sample->fields.pid,
        .tid = sample->fields.tid,
        .process = sample->process,
        .name = thread_names_find(&inventory->threads, sample->fields.tid, sample->time),
        .state = has_states ? find_state(inventory, sample->record.body) : NO_INDEX,
    };
}

struct thread thread_describe(const struct thread_key *key, const struct scan *scan,
                              const struct inventory *inventory, struct profile *profile)
{
    const char *command =
        key->process == NO_INDEX ? "" : scan->processes.list.items[key->process].command;
    if (!*command)
        command = key->pid ? "[unknown]" : "swapper";
    struct thread thread = {.pid = key->pid, .tid = key->tid};
    thread.name = thread.command = profile_string(profile, command);
    if (key->name != NO_INDEX)
        thread.name = profile_string(profile, inventory->threads.names.strings.items[key->name]);
    if (key->state != NO_INDEX)
        thread.state = profile_string(profile, inventory->state_names.strings.items[key->state]);
    thread.is_waiting =
        profile->has_waits && strcmp(profile_text(profile, thread.state), PERFDATA_WAITING) == 0;
    thread.category = spelling_of_thread(profile->runtimes, profile_text(profile, thread.name),
                                         profile_text(profile, thread.state));
    return thread;
}
