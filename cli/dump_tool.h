/* The start and the end that show, stats, diff and extract share. */
#ifndef CLI_DUMP_TOOL_H
#define CLI_DUMP_TOOL_H

#include "cli/shared_options.h"
#include "inspect/listing.h"

#define DUMP_TOOL_OPTIONS LINE_BIAS_OPTION, OUTCOME_OPTIONS

struct dump_tool {
    struct dump_options options;
    struct outcome_options outcome;
    struct json json;
    struct listing listing;
    struct warnings warnings;
};

struct dump_tool dump_tool_defaults(void);
/* Like arguments_next(), but takes DUMP_TOOL_OPTIONS itself. */
int dump_tool_next_option(struct dump_tool *tool, struct arguments *arguments);

/* Takes over the dump's warnings. Prints the error if it fails. */
struct dump *dump_tool_open(struct dump_tool *tool, const char *path);
/* Readies `listing`, and `json` if that is wanted. */
void dump_tool_begin_output(struct dump_tool *tool, const char *format);
/* Ends the output, gives the warnings and frees them. Returns the exit status. */
int dump_tool_finish(struct dump_tool *tool, bool passed);

#endif
