#include "record/workspace.h"

#include <sys/stat.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/files/runs.h"
#include "record/guests.h"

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
    /* Or git, npm and the like would take in files that are still growing. */
    int fd = output_directory_add(&workspace->directory, ".gitignore", error);
    if (fd < 0)
        return false;
    bool written = file_write(fd, "*\n", 2) || FAIL_SYSTEM(error, output, "write beside it");
    close(fd);
    return written;
}

void workspace_close(struct workspace *workspace)
{
    guests_remove(workspace->guests, NULL, NULL);
    output_directory_close(&workspace->directory);
    free(workspace->recording);
}
