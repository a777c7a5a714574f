#include "agents/collector/v8_log.h"

#include <fnmatch.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static bool asks_for_log(const char *word)
{
    static const char *const flags[] = {"--log",  "--log[-_]*",  "--logfile*",
                                        "--prof", "--prof[-_]*", "--ll[-_]prof"};
    for (size_t i = 0; i < sizeof flags / sizeof *flags; i++)
        if (fnmatch(flags[i], word, 0) == 0)
            return fnmatch("--log[-_]level*", word, 0) != 0;
    return false;
}

/* Deno takes them as a list. */
static bool list_asks_for_log(const char *list)
{
    char *copy = list ? strdup(list) : NULL;
    char *rest = copy;
    bool asks = false;
    for (const char *word; !asks && (word = strsep(&rest, ","));)
        asks = asks_for_log(word);
    free(copy);
    return asks;
}

/* NODE_OPTIONS refuses V8's logging flags, so they stand here, before the script. */
static bool command_asks_for_log(void)
{
    FILE *words = fopen("/proc/self/cmdline", "re");
    if (!words)
        return true;
    bool asks = list_asks_for_log(getenv("DENO_V8_FLAGS"));
    bool may_be_value = true;
    bool is_before_script = true;
    char *word = NULL;
    size_t room = 0;
    while (!asks && getdelim(&word, &room, '\0', words) > 0) {
        is_before_script &= word[0] == '-' || may_be_value;
        asks = fnmatch("--v8-flags=*", word, 0) == 0 ? list_asks_for_log(strchr(word, '=') + 1)
                                                     : is_before_script && asks_for_log(word);
        may_be_value = word[0] == '-' && fnmatch("*=*", word, 0) != 0;
    }
    free(word);
    fclose(words);
    return asks;
}

bool v8_log_is_unwanted(const char *path)
{
    /* A program may have set its title by the time that it starts a worker. */
    enum {
        UNKNOWN,
        WANTED,
        UNWANTED
    };
    static atomic_int answer;
    if (path[0] != 'i' || fnmatch("isolate-0x*-v8.log", path, FNM_PATHNAME) != 0)
        return false;
    if (answer == UNKNOWN)
        answer = command_asks_for_log() ? WANTED : UNWANTED;
    return answer == UNWANTED;
}
