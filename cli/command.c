#include "cli/command.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

#include "cli/messages.h"

#define MAX_OPTIONS 40
#define HELP_COLUMN 28

const struct command_option *option_after(const struct command *command,
                                          const struct command_option *option)
{
    static const struct command_option help = {'h', "help", NULL, "show this help"};
    if (option == &help)
        return NULL;
    option = option ? option + 1 : command->options;
    return option->key ? option : &help;
}

static void print_option(const struct command_option *option)
{
    int width = option->key < FIRST_LONG_KEY ? printf("  -%c, ", option->key) : printf("      ");
    width += printf("--%s", option->name);
    if (option->value)
        width += printf(" %s", option->value);
    if (width > HELP_COLUMN - 2) {
        putchar('\n');
        width = 0;
    }
    for (const char *line = option->help; *line; width = 0) {
        int length = (int)strcspn(line, "\n");
        printf("%*s%.*s\n", HELP_COLUMN - width, "", length, line);
        line += length + (line[length] != 0);
    }
}

static _Noreturn void print_help(const struct command *command)
{
    printf("Usage: jitdump %s [OPTION]...%s%s\n\n%c%s.\n", command->name,
           *command->operands ? " " : "", command->operands, toupper(command->summary[0]),
           command->summary + 1);
    if (command->details)
        printf("\n%s\n", command->details);
    printf("\nOptions:\n");
    FOR_EACH_OPTION(option, command)
        print_option(option);
    printf("\nExample:\n  %s\n", command->example);
    exit(finish_standard_output(STATUS_DONE));
}

void usage_error(const struct arguments *arguments, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    char *cause = string_vformat(format, values);
    va_end(values);
    print_error("%s; see 'jitdump %s --help'", cause, arguments->command->name);
    free(cause);
    exit(arguments->command->operands_are_a_command ? STATUS_OWN_FAILURE : STATUS_FAILED);
}

static int next_key(const struct arguments *arguments)
{
    struct option names[MAX_OPTIONS + 2] = {{"help", no_argument, NULL, 'h'}};
    char letters[2 * MAX_OPTIONS + 4] = "+:h";
    size_t letter_count = strlen(letters);
    const struct command_option *option = arguments->command->options;
    for (size_t i = 1; option->key && i <= MAX_OPTIONS; option++, i++) {
        names[i] = (struct option){option->name, option->value != NULL, NULL, option->key};
        if (option->key < FIRST_LONG_KEY)
            letters[letter_count++] = (char)option->key;
        if (option->key < FIRST_LONG_KEY && option->value)
            letters[letter_count++] = ':';
    }
    bool in_order = arguments->command->operands_are_a_command;
    return getopt_long(arguments->count, arguments->words, letters + !in_order, names, NULL);
}

/* getopt takes any unique prefix, which a later option could make ambiguous. */
static void refuse_abbreviation(const struct arguments *arguments)
{
    const char *word = arguments->words[optind - 1];
    if (word == arguments->value)
        word = arguments->words[optind - 2];
    size_t length = strcspn(word, "=");
    if (length > 2 && strncmp(word, "--", 2) == 0 && length - 2 < strlen(arguments->option_name) &&
        strncmp(word + 2, arguments->option_name, length - 2) == 0)
        usage_error(arguments, "unknown option '%.*s' (did you mean '--%s'?)", (int)length, word,
                    arguments->option_name);
}

/* Otherwise `--flamegraph --json` would write a file of that name. */
static void refuse_option_as_path(const struct arguments *arguments, const char *placeholder)
{
    const char *value = arguments->value;
    bool is_path = strcmp(placeholder, "FILE") == 0 || strcmp(placeholder, "DIR") == 0;
    if (is_path && value[0] == '-' && value[1] && value == arguments->words[optind - 1])
        usage_error(arguments, "option '--%s' needs a value (if '%s' is the path, write './%s')",
                    arguments->option_name, value, value);
}

int arguments_next(struct arguments *arguments)
{
    int key = next_key(arguments);
    if (key == -1) {
        arguments->words += optind;
        arguments->count -= optind;
        return 0;
    }
    const char *word = arguments->words[optind - 1];
    if (key == 'h')
        print_help(arguments->command);
    if (key == ':')
        usage_error(arguments, "option '%s' needs a value", word);
    if (key == '?' && arguments->command->refuse)
        arguments->command->refuse(arguments,
                                   strncmp(word, "--", 2) ? (char[]){'-', (char)optopt, 0} : word);
    if (key == '?' && strncmp(word, "--", 2) != 0)
        usage_error(arguments, "unknown option '-%c'", optopt);
    if (key == '?' && optopt)
        usage_error(arguments, "option '%.*s' takes no value", (int)strcspn(word, "="), word);
    if (key == '?')
        usage_error(arguments, "unknown option '%s'", word);
    const struct command_option *option = arguments->command->options;
    while (option->key != key)
        option++;
    arguments->option_name = option->name;
    arguments->value = option->value ? optarg : NULL;
    refuse_abbreviation(arguments);
    if (arguments->value && !*arguments->value)
        usage_error(arguments, "option '--%s' needs a value", option->name);
    if (arguments->value)
        refuse_option_as_path(arguments, option->value);
    return key;
}

void arguments_expect(const struct arguments *arguments, int count)
{
    if (arguments->count < count)
        usage_error(arguments, "expected %s", arguments->command->operands);
    if (arguments->count > count)
        usage_error(arguments, "unexpected argument '%s'", arguments->words[count]);
}

void arguments_expect_only_options(const struct arguments *arguments)
{
    if (arguments->count)
        usage_error(arguments, "unexpected argument '%s' (name the recording with -i)",
                    arguments->words[0]);
}
