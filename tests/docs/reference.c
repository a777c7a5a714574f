/* Prints a page of docs/reference/ from the command's own tables. Usage: reference PAGE */
#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/warnings.h"
#include "cli/commands.h"
#include "inspect/causes.h"

static void put_text(const char *before, const char *text, const char *after)
{
    fputs(before, stdout);
    for (; *text; text++)
        printf(strchr("\\`*_[]<>|~", *text) ? "\\%c" : "%c", *text);
    fputs(after, stdout);
}

static void put_option(const struct command_option *option)
{
    printf(option->key < FIRST_LONG_KEY ? "- `-%c`, " : "- ", option->key);
    printf("`--%s%s%s`", option->name, option->value ? " " : "",
           option->value ? option->value : "");
    put_text(": ", option->help, "\n");
}

static void put_command(const struct command *command)
{
    printf("\n## jitdump %s\n\n%c", command->name, toupper(command->summary[0]));
    put_text("", command->summary + 1, ".\n\n");
    printf("```\njitdump %s [OPTION]...%s%s\n```\n\n", command->name, *command->operands ? " " : "",
           command->operands);
    if (command->details)
        put_text("", command->details, "\n\n");
    FOR_EACH_OPTION(option, command)
        put_option(option);
    printf("\nFor example:\n\n  ```sh\n  %s\n  ```\n", command->example);
}

static void put_commands(void)
{
    puts("# Commands\n\n"
         "`jitdump COMMAND --help` and the manual pages say the same as this page. An option's\n"
         "default is in parentheses.");
    for (const struct command *const *command = all_commands; *command; command++)
        put_command(*command);
}

static int by_name(const void *left, const void *right)
{
    return strcmp(((const struct warning_kind *)left)->name,
                  ((const struct warning_kind *)right)->name);
}

static void put_warning(const struct warning_kind *kind)
{
    printf("\n### `%s`\n\n- Severity: %s%s%s\n", kind->name, kind->is_repaired ? "repaired " : "",
           severity_name(kind->severity),
           kind->is_always_allowed ? ", which even `--strict` allows" : "");
    put_text("- Cost: ", kind->cost, "\n");
    put_text("- Remedy: ", kind->remedy, "\n");
    if (kind->stock_perf)
        put_text("- `perf inject --jit`: ", kind->stock_perf, "\n");
}

static void put_warnings(void)
{
    puts("# Warnings\n\n"
         "Every warning ends with its name in brackets, such as `[cut-tail]`. Names never change,\n"
         "so scripts may match them.\n\n"
         "| Severity | Meaning | `inject` and `report` exit | `check` exits |\n|---|---|---|---|\n"
         "| quirk | It is repaired or harmless | 0, or 1 with `--strict` | 0, or 1 with `--strict` "
         "|\n"
         "| damage | Something is lost, and the rest was salvaged | 0, or 1 with `--strict` | 1 |\n"
         "| failure | A whole dump or image is missing or refused | 1 | 1 |\n\n"
         "A repaired quirk leaves you nothing to do, so it is only named, unless you give `-v` or\n"
         "`--strict`, or run `check`.\n\n## All warnings");
    ARRAY(struct warning_kind) kinds = {0};
    for (const struct warning_kind *const *kind = every_warning_kind; *kind; kind++)
        *ARRAY_PUSH(&kinds) = **kind;
    ARRAY_SORT(&kinds, by_name);
    ARRAY_FOR_EACH(kind, &kinds)
        put_warning(kind);
    free(kinds.items);

    puts("\n## Why a frame has no name\n\n`jitdump check RECORDING` gives one of these causes.\n\n"
         "| Cause | Severity | Meaning | Remedy |\n|---|---|---|---|");
    for (const struct cause_kind *cause = cause_kinds; cause < cause_kinds + CAUSE_COUNT; cause++) {
        printf("| `%s` | %s", cause->name, severity_name(cause->severity));
        put_text(" | ", cause->explanation, " | ");
        put_text("", cause->remedy ? cause->remedy : "It depends on the runtime.", " |\n");
    }
}

int main(int argc, char **argv)
{
    puts("<!-- `make reference` writes this page from the code. -->\n");
    if (argc == 2 && strcmp(argv[1], "commands") == 0)
        put_commands();
    else if (argc == 2 && strcmp(argv[1], "warnings") == 0)
        put_warnings();
    else
        return 2;
    return fflush(stdout) != 0;
}
