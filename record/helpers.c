#include "record/helpers.h"

#include "base/file.h"

#ifndef JITDUMP_HELPER_DIR
#define JITDUMP_HELPER_DIR "../lib/jitdump"
#endif

char *find_helper(const char *name)
{
    char *program = realpath("/proc/self/exe", NULL);
    if (!program)
        return NULL;
    char *directory = path_directory(program);
    char *path = string_format("%s/%s/%s", JITDUMP_HELPER_DIR[0] == '/' ? "" : directory,
                               JITDUMP_HELPER_DIR, name);
    char *found = realpath(path, NULL);
    free(path);
    free(directory);
    free(program);
    return found;
}
