#include "record/workspace.h"

#include <sys/stat.h>

#include "base/earlier_runs.h"
#include "base/file.h"

#define RUN_PREFIX "run-"

bool workspace_create(struct workspace *workspace, const char *output, struct error *error)
{
    *workspace = (struct workspace){.began = time(NULL)};
    char *parent = string_format("%s.raw", output);
    bool made = output_directory_create(&workspace->directory, parent, false, RUN_PREFIX,
                                        S_IRUSR | S_IWUSR, error);
    free(parent);
    if (!made)
        return false;
    workspace->recording = string_format("%s/perf.data", workspace->directory.path);
    return true;
}

void workspace_close(struct workspace *workspace)
{
    output_directory_close(&workspace->directory);
    free(workspace->recording);
}

void workspace_remove_earlier(const struct workspace *workspace)
{
    char *parent = path_directory(workspace->directory.path);
    earlier_runs_remove(&(struct earlier_runs){
        .parent = parent, .prefix = RUN_PREFIX, .current = workspace->directory.path});
    free(parent);
}
