/* Explains the runtimes that ran and logged no code. */
#ifndef RECORD_SILENCE_H
#define RECORD_SILENCE_H

#include "analysis/scan.h"
#include "base/string_set.h"

/* Adds a note for each reason. `switched_on` has a bit for each row of the table of runtimes. */
void explain_silence(const struct scan *scan, uint32_t switched_on, struct string_set *notes);

#endif
