#include "cli/commands.h"

const struct command *const all_commands[] = {
    &record_command,
    &inject_command,
    &report_command,
    &annotate_command,
    &compare_command,
    &show_command,
    &check_command,
    &stats_command,
    &diff_command,
    &extract_command,
    NULL,
};
