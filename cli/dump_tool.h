/* The options, and the start and the end, that the commands for dumps share. */
#ifndef CLI_DUMP_TOOL_H
#define CLI_DUMP_TOOL_H

#include "cli/command.h"
#include "cli/messages.h"
#include "inspect/function_filter.h"
#include "inspect/listing.h"

enum {
    KEY_JSON = FIRST_LONG_KEY,
    KEY_STRICT,
    KEY_LINE_BIAS,
    KEY_NAME,
    KEY_MATCH,
    KEY_ADDRESS,
    KEY_PID,
    FIRST_TOOL_KEY,
};

/* clang-format off */
#define DUMP_TOOL_OPTIONS \
    {KEY_LINE_BIAS, "line-bias", "auto|BYTES", "how much too high line addresses are (auto)"}, \
    {KEY_STRICT, "strict", NULL, "exit 1 after any warning"}, \
    {KEY_JSON, "json", NULL, "print JSON"}, \
    {'q', "quiet", NULL, "print no warnings"}, \
    {'v', "verbose", NULL, "print more cases of each warning"}

#define FILTER_OPTIONS \
    {KEY_NAME, "name", "TEXT", "only functions with this text in their name"}, \
    {KEY_MATCH, "match", "REGEX", "only functions whose name matches; may be repeated"}, \
    {KEY_ADDRESS, "address", "ADDRESS", "only code that covers this hexadecimal address"}, \
    {KEY_PID, "pid", "PID", "only this process's code"}
/* clang-format on */

struct dump_tool {
    struct dump_options options;
    enum verbosity verbosity;
    bool strict;
    bool wants_json;
    struct json json;
    struct listing listing;
    struct warnings warnings;
};

struct dump_tool dump_tool_defaults(void);
/* Like arguments_next(), but deals with the options above. `filter` may be NULL. */
int dump_tool_next_option(struct dump_tool *tool, struct arguments *arguments,
                          struct function_filter *filter);

/* These take the last option's value, or exit. The second takes names with commas between. */
void arguments_pattern(const struct arguments *arguments, struct patterns *patterns);
unsigned arguments_choice_bits(const struct arguments *arguments, const char *const *choices,
                               size_t count);
double arguments_percent(const struct arguments *arguments);

/* Takes over the dump's warnings. Prints the error if it fails. */
struct dump *dump_tool_open(struct dump_tool *tool, const char *path);
/* Readies `listing`, and `json` if that is wanted. */
void dump_tool_begin_output(struct dump_tool *tool, const char *format);
/* Ends the output, gives the warnings and frees them. Returns the exit status. */
int dump_tool_finish(struct dump_tool *tool, bool passed);

#endif
