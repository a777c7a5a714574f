/*
 * Tells which of the kernel's records the sampler's recording lacks. The sampler says where it is
 * at work, as libjitsampler/preload/lease.h describes, but it names a thread only a little later,
 * and it may be killed before it has stored a sample. So a record first gets a ticket, and the
 * tickets are judged at the end.
 */
#ifndef RECORD_STANDBY_LEDGER_H
#define RECORD_STANDBY_LEDGER_H

#include "base/number_map.h"
#include "perfdata/sample.h"

/* A process, from its fork or exec to its next exec. */
struct ledger_life {
    uint64_t stored_to;   /* the time up to which the sampler has stored its samples */
    uint64_t last_sample; /* the time of the kernel's last one while the sampler was at work */
    uint32_t parent;      /* that it was forked from, or NO_INDEX */
    uint32_t pid;
    uint32_t inner_pid; /* the sampler's for it, which a namespace makes differ */
    bool needs_parent;  /* for its mappings, which the sampler had not recorded */
    bool is_adopted;    /* its beginning was lost */
    bool was_entered;
    bool is_sampled; /* by the sampler, at present */
    bool has_ended;
    bool is_needed;
};

/* Any but a process's first. */
struct ledger_thread {
    uint32_t life;
    uint32_t inner_tid; /* in a namespace, once it is needed; otherwise 0 */
    bool is_claimed;
    bool is_samplers_own;
    bool has_samples;
};

/* When the sampler began in a life. */
struct ledger_entry {
    uint64_t inner_pid, time, life;
};

/* Begin with zeros, and a tag. */
struct ledger {
    unsigned lease_tag;
    ARRAY(struct ledger_life) lives;
    ARRAY(struct ledger_thread) threads;
    ARRAY(struct ledger_entry) entries;
    struct number_map current;      /* by pid or tid: one more than an index into those */
    struct number_map inner_claims; /* by life and inner tid */
};

struct ticket {
    uint64_t time;
    uint32_t life;
    uint32_t thread;      /* or NO_INDEX */
    uint64_t is_doubtful; /* the sampler may turn out to have the like */
};

/* Takes records in order, each with its task and time. False if one is needless in any case. */
bool ledger_enter(struct ledger *ledger, const struct record *record, const struct sample *about,
                  struct ticket *ticket);

/* After a loss of records, nothing is sure about the processes that are running. */
void ledger_forget_the_living(struct ledger *ledger);
bool ledger_knows(const struct ledger *ledger, uint32_t pid);
/* Takes up such a process again. */
void ledger_adopt(struct ledger *ledger, uint32_t pid, bool is_sampled);

bool ledger_is_claimed(const struct ledger *ledger, const struct ledger_thread *thread);
/* Whether the like of that record is the sampler's to store. */
bool ledger_leaves_to_sampler(const struct ledger *ledger, struct ticket ticket);
/* Whether it is known by now that the sampler has the like of that record. */
bool ledger_is_stored(const struct ledger *ledger, struct ticket ticket);
void ledger_free(struct ledger *ledger);

#endif
