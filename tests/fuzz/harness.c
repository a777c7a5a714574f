#include "tests/fuzz/harness.h"

#include <dirent.h>
#include <fcntl.h>
#include <ftw.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/files/file.h"

enum {
    MOST_WORDS = 16,
    MOST_OPEN_DIRECTORIES = 8,
};

static char *scratch;
static int first_free_descriptor;

void harness_fail(const char *file, int line, const char *promise)
{
    fprintf(stderr, "%s:%d: broken promise: %s\n", file, line, promise);
    abort();
}

static int remove_entry(const char *path, const struct stat *status, int kind, struct FTW *place)
{
    (void)status;
    (void)kind;
    return place->level ? remove(path) : 0;
}

static void empty_scratch(void)
{
    REQUIRE(nftw(scratch, remove_entry, MOST_OPEN_DIRECTORIES, FTW_DEPTH | FTW_PHYS) == 0);
}

static void remove_scratch(void)
{
    empty_scratch();
    rmdir(scratch);
}

void harness_begin(void)
{
    if (!scratch) {
        scratch = string_format("%s/jitdump-fuzz-XXXXXX", spool_directory());
        REQUIRE(mkdtemp(scratch) && chdir(scratch) == 0);
        atexit(remove_scratch);
    }
    empty_scratch();
    int fd = open(".", O_RDONLY | O_CLOEXEC);
    close(fd);
    if (!first_free_descriptor)
        first_free_descriptor = fd;
    REQUIRE(fd <= first_free_descriptor); /* or the last input leaked one */
}

void harness_write_file(const char *name, const void *bytes, size_t size)
{
    int fd = open(name, O_CREAT | O_TRUNC | O_WRONLY | O_CLOEXEC, 0600);
    REQUIRE(fd >= 0 && file_write(fd, bytes, size) && close(fd) == 0);
}

size_t harness_count_files(void)
{
    DIR *directory = opendir(".");
    REQUIRE(directory);
    size_t count = 0;
    for (struct dirent *entry; (entry = readdir(directory));)
        count += strcmp(entry->d_name, ".") != 0 && strcmp(entry->d_name, "..") != 0;
    closedir(directory);
    return count;
}

int harness_run(const struct command *command, const char *line)
{
    char *copy = string_copy(line);
    char *words[MOST_WORDS + 1] = {0};
    int count = 0;
    for (char *rest = copy; rest;) {
        REQUIRE(count < MOST_WORDS);
        words[count++] = strsep(&rest, " ");
    }
    optind = 0; /* makes getopt start afresh */
    int status =
        command->run(&(struct arguments){.command = command, .count = count, .words = words});
    REQUIRE(status >= STATUS_DONE && status <= STATUS_FAILED);
    free(copy);
    return status;
}
