#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/table.h"
#include "cli/commands.h"
#include "cli/generate.h"
#include "cli/messages.h"
#include "cli/signals.h"

static void print_overview(FILE *out)
{
    fprintf(out, "Usage: jitdump COMMAND [OPTION]...\n\n"
                 "Makes JIT-compiled code visible to Linux perf.\n\nCommands:\n");
    for (const struct command *const *command = all_commands; *command; command++)
        fprintf(out, "  %-10s%s\n", (*command)->name, (*command)->summary);
    fprintf(out, "\n'jitdump COMMAND --help' explains one. 'jitdump --version' gives the version.\n"
                 "\nExample:\n  jitdump record -- node app.js\n");
}

static int run_command(int count, char **words)
{
    for (const struct command *const *command = all_commands; *command; command++)
        if (strcmp(words[0], (*command)->name) == 0)
            return (*command)->run(
                &(struct arguments){.command = *command, .count = count, .words = words});
    print_error("unknown %s '%s'; see 'jitdump --help'", words[0][0] == '-' ? "option" : "command",
                words[0]);
    return STATUS_FAILED;
}

static bool is_help(const char *word)
{
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0 || strcmp(word, "help") == 0;
}

/*
 * Or a file of ours would get the number of a closed stream, and be taken for it. Reading and
 * writing still fail, and a command that we run still finds the stream closed.
 */
static void reserve_closed_streams(void)
{
    for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
        if (fcntl(stream, F_GETFD) < 0)
            open("/", O_PATH | O_CLOEXEC);
}

int main(int argc, char **argv)
{
    static char help_option[] = "--help";
    reserve_closed_streams();
    signals_install();
    memory_tune_for_one_job();
    table_choose_seed();
    int status = STATUS_DONE;
    if (argc < 2) {
        print_overview(stderr);
        status = STATUS_FAILED;
    } else if (is_help(argv[1]) && argc > 2 && !is_help(argv[2])) {
        status = run_command(2, (char *[]){argv[2], help_option, NULL});
    } else if (is_help(argv[1])) {
        print_overview(stdout);
    } else if (strcmp(argv[1], "--version") == 0) {
        printf("jitdump %s\n", JITDUMP_VERSION);
    } else if (strcmp(argv[1], "--generate") == 0 && argc == 3) {
        status = generate(argv[2]);
    } else {
        status = run_command(argc - 1, argv + 1);
    }
    return finish_standard_output(status);
}
