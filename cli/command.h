/* A subcommand: its options and its help come from one table. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <stdbool.h>
#include <stdint.h>

#include "base/memory.h"
#include "cli/status.h"

/* An option's key is its letter, or a number from FIRST_LONG_KEY up if it has none. */
#define FIRST_LONG_KEY 256

struct command_option {
    int key;
    const char *name;
    const char *value; /* what the help calls its value, or NULL if it takes none */
    const char *help;
};

struct arguments;

struct command {
    const char *name;
    const char *summary;  /* one line */
    const char *operands; /* such as "DUMP", or "" */
    const char *details;  /* paragraphs for the help, or NULL */
    const char *example;
    const struct command_option *options; /* ends with key 0 */
    bool operands_are_a_command;          /* options end at the first operand */
    /* May be NULL. Exits with a usage error of its own, if it has advice on an unknown option. */
    void (*refuse)(const struct arguments *arguments, const char *option);
    int (*run)(struct arguments *arguments);
};

/* Goes through a command's own options, and then --help. NULL comes before and after them. */
const struct command_option *option_after(const struct command *command,
                                          const struct command_option *option);
#define FOR_EACH_OPTION(option, command)                                                           \
    for (const struct command_option *(option) = NULL; ((option) = option_after(command, option));)

struct arguments {
    const struct command *command;
    int count;
    char **words;      /* when the options are used up: the operands, and `count` of them */
    const char *value; /* of the last option */
    const char *option_name;
};

/* Returns the next option's key, or 0 after the last. Exits after --help or a usage error. */
int arguments_next(struct arguments *arguments);
/* Exits unless there are exactly this many operands. */
void arguments_expect(const struct arguments *arguments, int count);
/* The same for none, in a command that takes its recording by -i. */
void arguments_expect_only_options(const struct arguments *arguments);
_Noreturn void usage_error(const struct arguments *arguments, const char *format, ...)
    PRINTF_LIKE(2, 3);

#endif
