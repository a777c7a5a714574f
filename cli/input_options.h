/* The options of every command that opens a recording with its dumps. */
#ifndef CLI_INPUT_OPTIONS_H
#define CLI_INPUT_OPTIONS_H

#include "cli/command.h"
#include "inject/analysis.h"

enum {
    KEY_DUMP_DIR = FIRST_LONG_KEY + 100,
    KEY_DUMP,
    KEY_INPUT_LINE_BIAS,
};

/* clang-format off */
#define DUMP_PLACE_OPTIONS \
    {KEY_DUMP_DIR, "dump-dir", "DIR", "look for dumps here first; may be repeated"}, \
    {KEY_DUMP, "dump", "PID=FILE", "the dump of a process; may be repeated"}
#define INPUT_OPTIONS \
    DUMP_PLACE_OPTIONS, \
    {KEY_INPUT_LINE_BIAS, "line-bias", "auto|BYTES", "how much too high line addresses are (auto)"}, \
    {'f', "force", NULL, "read files that belong to another user"}
/* clang-format on */

struct analysis_options input_options_defaults(const char *input);
/* False if the key is none of INPUT_OPTIONS. */
bool input_options_take(struct analysis_options *options, const struct arguments *arguments,
                        int key);
void input_options_free(struct analysis_options *options);

const char *parse_directory(const struct arguments *arguments);
int64_t parse_line_bias(const struct arguments *arguments);

#endif
