/* Options that several commands have. Each is spelled here, once, and means the same in all. */
#ifndef CLI_SHARED_OPTIONS_H
#define CLI_SHARED_OPTIONS_H

#include "analysis/analysis.h"
#include "cli/outcome.h"
#include "cli/values.h"
#include "inspect/function_filter.h"

enum {
    KEY_STRICT = FIRST_LONG_KEY,
    KEY_JSON,
    KEY_DUMP_DIR,
    KEY_DUMP,
    KEY_LINE_BIAS,
    KEY_NO_SOURCE_MAPS,
    KEY_CLASS,
    KEY_TOP,
    KEY_STRIP,
    KEY_NAME,
    KEY_MATCH,
    KEY_ADDRESS,
    FIRST_OWN_KEY,
};

/* clang-format off */
#define OUTCOME_OPTIONS \
    {KEY_STRICT, "strict", NULL, "exit 1 after any warning"}, \
    {KEY_JSON, "json", NULL, "print JSON, on standard output"}, \
    {'q', "quiet", NULL, "print no message but errors"}, \
    {'v', "verbose", NULL, "print more detail, and more cases of each warning"}

#define LINE_BIAS_OPTION \
    {KEY_LINE_BIAS, "line-bias", "auto|BYTES", "how much too high line addresses are (auto)"}

#define INPUT_OPTIONS \
    {KEY_DUMP_DIR, "dump-dir", "DIR", "look for dumps here first; may be repeated"}, \
    {KEY_DUMP, "dump", "PID=FILE", "the dump of a process; may be repeated"}, \
    {'f', "force", NULL, "read a recording and dumps that another user owns"}, \
    {KEY_NO_SOURCE_MAPS, "no-source-maps", NULL, "keep the names and lines that V8 logged"}, \
    LINE_BIAS_OPTION

#define STRIP_OPTION \
    {KEY_STRIP, "strip", "REGEX", "remove what matches from names; may be repeated"}

#define FILTER_OPTIONS \
    {KEY_NAME, "name", "TEXT", "only functions with this text in their name"}, \
    {KEY_MATCH, "match", "REGEX", "only functions whose name matches; may be repeated"}, \
    {KEY_ADDRESS, "address", "ADDRESS", "only code that covers this hexadecimal address"}, \
    {'p', "process", "PID", "only this process's code; may be repeated"}
/* clang-format on */

/* For a dump that is an operand. Nothing in it leads to another file, so any owner will do. */
#define NAMED_DUMP_FLAGS (INPUT_ANY_OWNER | INPUT_STREAM)

/* Each is false if the key is not in the list of the same name. */
bool outcome_options_take(struct outcome_options *options, int key);
bool input_options_take(struct analysis_options *options, const struct arguments *arguments,
                        int key);
bool filter_options_take(struct function_filter *filter, const struct arguments *arguments,
                         int key);

struct analysis_options input_options_defaults(const char *input);
void input_options_free(struct analysis_options *options);

#endif
