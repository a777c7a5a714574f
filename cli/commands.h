/* The subcommands, each defined in the file of its name. */
#ifndef CLI_COMMANDS_H
#define CLI_COMMANDS_H

#include "cli/command.h"

extern const struct command inject_command;
extern const struct command record_command;
extern const struct command report_command;
extern const struct command compare_command;
extern const struct command annotate_command;
extern const struct command show_command;
extern const struct command check_command;
extern const struct command stats_command;
extern const struct command diff_command;
extern const struct command extract_command;

/* In the order of the help. Ends with NULL. */
extern const struct command *const all_commands[];

#endif
