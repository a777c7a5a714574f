/* What becomes of a command's warnings: how they are told, and whether they fail it. */
#ifndef CLI_OUTCOME_H
#define CLI_OUTCOME_H

#include "base/warnings.h"
#include "cli/messages.h"

#define WARNING_CASES_SHOWN 3u /* without -v */

/* All zeros is the default. */
struct outcome_options {
    enum verbosity verbosity;
    bool strict;
    bool wants_json;
};

/* Whether a command that did its work, with these warnings, exits 0. */
bool outcome_passes(const struct outcome_options *options, const struct warnings *warnings);
/* Repaired quirks are only named, in one line, unless the command is verbose or strict. */
void outcome_print_warnings(const struct outcome_options *options, const struct warnings *warnings);

#endif
