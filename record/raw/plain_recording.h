/* Undoes what `record` chose for the sake of whole stacks, before anything else reads the file. */
#ifndef RECORD_RAW_PLAIN_RECORDING_H
#define RECORD_RAW_PLAIN_RECORDING_H

#include "record/session.h"

/*
 * Replaces the raw recording with one that is not compressed, has the one event that the user
 * expects, and has call chains in place of the process's memory. A failure leaves it as it was.
 */
bool make_recording_plain(const struct session *session, struct error *error);

#endif
