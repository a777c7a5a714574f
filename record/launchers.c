#include "record/launchers.h"

#include <limits.h>
#include <unistd.h>

#include "base/files/input.h"
#include "base/text.h"
#include "native/elf_file.h"

#define MOST_FILES 64u /* to look into; a script can name itself as its interpreter */
#define SCRIPT_START_SIZE (16u << 10)
#define INTERPRETER_LINE_SIZE 256u /* as in the kernel */
#define MOST_ARGUMENTS 16u
#define WORD_SEPARATORS " \t\n;&|()'\""

static const struct runtime *runtime_of_word(const char *word, unsigned *files_left);

/* What execvp() would run, or NULL. Free the result. */
static char *find_program(const char *name)
{
    const char *search = strchr(name, '/') ? NULL : getenv("PATH");
    for (const char *folders = search ? search : "";; folders++) {
        int length = (int)strcspn(folders, ":");
        char *path = string_format("%.*s%s%s", length, folders, length ? "/" : "", name);
        char *real = access(path, X_OK) == 0 ? realpath(path, NULL) : NULL;
        free(path);
        folders += length;
        if (real || !*folders)
            return real;
    }
}

/* NOLINTBEGIN(misc-no-recursion): MOST_FILES bounds it */

/* A line may be the argument of `sh -c` or `env -S`. */
static const struct runtime *runtime_in_line(const char *line, unsigned *files_left)
{
    const struct runtime *runtime = NULL;
    char *words = string_copy(line);
    char *rest = words;
    for (const char *word; !runtime && (word = strsep(&rest, WORD_SEPARATORS));)
        if (*word && *word != '-')
            runtime = runtime_of_word(word, files_left);
    free(words);
    return runtime;
}

static bool has_name(struct cursor names, const char *name)
{
    return names.left && memmem(names.next, names.left, name, strlen(name) + 1);
}

/* Under any name, CPython's program exports or imports one function, and a JDK's another. */
static const struct runtime *runtime_of_program(const char *path)
{
    struct elf_file file;
    struct error ignored;
    if (!elf_file_open(&file, path, &ignored))
        return NULL;
    struct cursor names = elf_section_bytes(file.elf, ".dynstr");
    const char *command = has_name(names, "Py_BytesMain") ? "python"
                          : has_name(names, "JLI_Launch") ? "java"
                                                          : NULL;
    elf_file_close(&file);
    return command ? runtime_of_command(command) : NULL;
}

static const struct runtime *runtime_of_file(const char *path, unsigned *files_left)
{
    struct input input;
    struct error ignored;
    char line[SCRIPT_START_SIZE] = "";
    if (!input_open(&input, path, INPUT_ANY_OWNER, &ignored))
        return NULL;
    bool is_script = read(input.fd, line, sizeof line - 1) > 0 && text_starts_with(line, "#!");
    input_close(&input);
    if (!is_script)
        return runtime_of_program(path);
    /* Most Java programs, mvn and gradle among them, are started by a shell script. */
    bool starts_java =
        strstr(line, "JAVA_HOME") || strstr(line, "java -") || strstr(line, "exec java ");
    line[strcspn(line, "\r\n")] = '\0';
    line[INTERPRETER_LINE_SIZE] = '\0';
    const struct runtime *runtime = runtime_in_line(line + strlen("#!"), files_left);
    return runtime || !starts_java ? runtime : runtime_of_command("java");
}

static const struct runtime *runtime_of_word(const char *word, unsigned *files_left)
{
    char *path = find_program(word);
    if (!path)
        return NULL;
    const struct runtime *runtime = runtime_of_command(word);
    if (!runtime)
        runtime = runtime_of_command(path);
    if (!runtime && *files_left) {
        --*files_left;
        runtime = runtime_of_file(path, files_left);
    }
    free(path);
    return runtime;
}

/* NOLINTEND(misc-no-recursion) */

const struct runtime *runtime_behind(char *const *command)
{
    unsigned files_left = MOST_FILES;
    const struct runtime *runtime = runtime_of_word(*command, &files_left);
    /* env, nice, timeout, a shell and their like have the real command among their arguments. */
    for (size_t i = 1; !runtime && i < MOST_ARGUMENTS && command[i]; i++)
        runtime = strlen(command[i]) < PATH_MAX ? runtime_in_line(command[i], &files_left) : NULL;
    return runtime;
}
