/*
 * Tells which of the kernel's records the sampler's recording lacks. The sampler says where it is
 * at work, as libjitsampler/preload/lease.h describes, but it names a thread only a little later.
 * So a record first gets a ticket, and the tickets are judged at the end.
 */
#ifndef RECORD_STANDBY_LEDGER_H
#define RECORD_STANDBY_LEDGER_H

#include "base/number_map.h"
#include "perfdata/record.h"

/* A process, from its fork or exec to its next exec. */
struct ledger_life {
    uint32_t parent;    /* whose mappings it inherits from the kernel's records, or NO_INDEX */
    uint32_t inner_pid; /* the sampler's for it, if a namespace makes that differ; otherwise 0 */
    uint32_t parents_inner_pid;
    bool was_entered;
    bool is_sampled; /* by the sampler, at present */
    bool has_mappings;
    bool is_needed;
};

struct ledger_thread {
    uint32_t life;
    uint32_t inner_tid; /* 0 until it is needed */
    bool is_claimed;
    bool is_samplers_own;
    bool has_samples;
};

/* Begin with zeros, and a tag. */
struct ledger {
    unsigned lease_tag;
    ARRAY(struct ledger_life) lives;
    ARRAY(struct ledger_thread) threads;
    struct number_map current;      /* by pid or tid: one more than an index into those */
    struct number_map inner_claims; /* by life and inner tid */
};

struct ticket {
    uint32_t life;
    uint32_t thread;       /* NO_INDEX for a process's first */
    uint16_t awaits_claim; /* the record is needless if the sampler claims that thread */
    uint16_t is_early_marker;
};

/* Takes records in the order of their times. False if this one is needless in any case. */
bool ledger_enter(struct ledger *ledger, const struct record *record, struct ticket *ticket);
/* Gives the copy of a record that got this ticket the ids that the sampler's records have. */
void ledger_translate(const struct ledger *ledger, struct ticket ticket, uint8_t *record);
/* After a loss of records, nothing is sure about the processes that are running. */
void ledger_forget_the_living(struct ledger *ledger);
bool ledger_knows(const struct ledger *ledger, uint32_t pid);
/* Takes up such a process again. One that is `sampled` is left to the sampler. */
void ledger_adopt(struct ledger *ledger, uint32_t pid, bool is_sampled);
/* Call it after the last record. False if no ticket will be honoured. */
bool ledger_settle(struct ledger *ledger);
bool ledger_honours(const struct ledger *ledger, struct ticket ticket);
void ledger_free(struct ledger *ledger);

#endif
