#include "agents/collector/python.h"

#include <dlfcn.h>
#include <glob.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A build's flags define this if it has the JIT. The value's second bit means "off by default". */
#define JIT_FLAG "-D_Py_TIER2="

enum jit_build {
    JIT_UNKNOWN,
    JIT_ABSENT,
    JIT_OFF_BY_DEFAULT,
    JIT_ON_BY_DEFAULT
};

static enum jit_build read_build_flags(const char *path)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return JIT_UNKNOWN;
    enum jit_build build = JIT_ABSENT;
    char *line = NULL;
    size_t room = 0;
    while (build == JIT_ABSENT && getline(&line, &room, file) > 0) {
        const char *flag = strstr(line, JIT_FLAG);
        if (flag)
            build = (flag[strlen(JIT_FLAG)] - '0') & 2 ? JIT_OFF_BY_DEFAULT : JIT_ON_BY_DEFAULT;
    }
    free(line);
    fclose(file);
    return build;
}

/* The interpreter cannot be asked this early, so this reads what its sysconfig module would. */
static enum jit_build find_build(void)
{
    const unsigned long *version = dlsym(RTLD_DEFAULT, "Py_Version");
    char program[PATH_MAX] = "";
    char *slash =
        readlink("/proc/self/exe", program, sizeof program - 1) > 0 ? strrchr(program, '/') : NULL;
    if (!version || !slash)
        return JIT_UNKNOWN;
    bool is_free_threaded = program[strlen(program) - 1] == 't';
    *slash = '\0';
    char pattern[PATH_MAX + 64];
    snprintf(pattern, sizeof pattern, "%s/../lib*/python%lu.%lu%s/_sysconfigdata_*.py", program,
             *version >> 24, *version >> 16 & 0xff, is_free_threaded ? "t" : "");
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return JIT_UNKNOWN;
    enum jit_build build = read_build_flags(found.gl_pathv[0]);
    globfree(&found);
    return build;
}

bool python_uses_jit(void)
{
    enum jit_build build = find_build();
    const char *choice = getenv("PYTHON_JIT");
    return choice && *choice ? *choice != '0' && build != JIT_ABSENT : build == JIT_ON_BY_DEFAULT;
}
