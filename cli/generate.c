#include "cli/generate.h"

#include <stdio.h>
#include <string.h>

#include "cli/commands.h"
#include "cli/messages.h"

/* Each entry is a character, and then what stands for it. */
typedef const char *const spellings[];
static spellings roff = {"\\\\e", "-\\-", "'\\(aq", "`\\(ga", "\n\n\\&", NULL};
static spellings zsh = {"''\\''", "[\\[", "]\\]", "\\\\\\", ":\\:", "\n ", NULL};
static spellings choices = {"| ", NULL};

static void put(const char *before, const char *text, spellings special, const char *after)
{
    fputs(before, stdout);
    for (; *text; text++) {
        const char *const *entry = special;
        while (*entry && **entry != *text)
            entry++;
        fputs(*entry ? *entry + 1 : (char[]){*text, 0}, stdout);
    }
    fputs(after, stdout);
}

static void put_page(const struct command *command)
{
    printf(".TH jitdump-%s\n.SH NAME\njitdump\\-%s", command->name, command->name);
    put(" \\- ", command->summary, roff, "\n.SH SYNOPSIS\n");
    printf(".B jitdump %s [OPTION]...", command->name);
    put(*command->operands ? " " : "", command->operands, roff, "\n");
    if (command->details)
        put(".SH DESCRIPTION\n", command->details, roff, "\n");
    puts(".SH OPTIONS");
    FOR_EACH_OPTION(option, command) {
        printf(option->key < FIRST_LONG_KEY ? ".TP\n\\fB\\-%c\\fR, " : ".TP\n", option->key);
        put("\\fB\\-\\-", option->name, roff, "\\fR");
        if (option->value)
            put(" \\fI", option->value, roff, "\\fR");
        put("\n\\&", option->help, roff, "\n");
    }
    put(".SH EXAMPLES\n.EX\n  ", command->example, roff, "\n.EE\n.SH SEE ALSO\n.BR jitdump (1)\n");
}

static void put_page_entry(const struct command *command)
{
    printf(".TP\n.BR jitdump\\-%s (1)\n", command->name);
    put("", command->summary, roff, "\n");
}

/* How a value is completed follows from what the help calls it. */
static void put_completer(const char *value, const char *file, const char *directory,
                          const char *before_choices, const char *after_choices)
{
    if (!value[strspn(value, "abcdefghijklmnopqrstuvwxyz0123456789|-")])
        put(before_choices, value, choices, after_choices);
    else if (strstr(value, "DIR"))
        fputs(directory, stdout);
    else if (strstr(value, "FILE") || strstr(value, "PATH") || strstr(value, "RECORDING"))
        fputs(file, stdout);
}

static void put_bash(const struct command *command)
{
    const char *operands = command->operands_are_a_command ? "command" : "file";
    printf("    commands+=(%s)\n    if [[ $command == %s ]]; then\n        operands=%s\n",
           command->name, command->name, *command->operands ? operands : "");
    FOR_EACH_OPTION(option, command) {
        printf("        _jitdump_option '--%s", option->name);
        printf(option->key < FIRST_LONG_KEY ? " -%c'" : "'", option->key);
        if (option->value) {
            fputs(" takes", stdout);
            put_completer(option->value, " -A file", " -A directory", " -W '", "'");
        }
        putchar('\n');
    }
    puts("    fi");
}

static void put_zsh_option(const struct command_option *option, const char *dashes,
                           const char *name, const char *before_value)
{
    printf(" \\\n    '*%s%s%s", dashes, name, option->value ? before_value : "");
    put("[", option->help, zsh, "]");
    if (option->value) {
        put(":", option->value, zsh, ":");
        put_completer(option->value, "_files", "_files -/", "(", ")");
    }
    putchar('\'');
}

static void put_zsh(const struct command *command)
{
    printf("subcommands+=('%s", command->name);
    put(":", command->summary, zsh, "')\n");
    printf("[[ $command != %s ]] || { _arguments -s -S%s", command->name,
           command->operands_are_a_command ? " -A '-*' '*::command: _normal'"
           : *command->operands            ? " '*:file:_files'"
                                           : "");
    FOR_EACH_OPTION(option, command) {
        if (option->key < FIRST_LONG_KEY)
            put_zsh_option(option, "-", (char[]){(char)option->key, 0}, "+");
        put_zsh_option(option, "--", option->name, "=");
    }
    puts("; return }");
}

int generate(const char *format)
{
    void (*put_command)(const struct command *) = strcmp(format, "pages") == 0   ? put_page
                                                  : strcmp(format, "index") == 0 ? put_page_entry
                                                  : strcmp(format, "bash") == 0  ? put_bash
                                                  : strcmp(format, "zsh") == 0   ? put_zsh
                                                                                 : NULL;
    if (!put_command) {
        print_error("--generate takes pages, index, bash or zsh, not '%s'", format);
        return STATUS_FAILED;
    }
    for (const struct command *const *command = all_commands; *command; command++)
        put_command(*command);
    return STATUS_DONE;
}
