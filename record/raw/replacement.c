#include "record/raw/replacement.h"

#include <dirent.h>
#include <stdio.h>
#include <unistd.h>

/* With --threads, perf made a directory of files. */
static bool replace(const struct recording *recording, const char *path, struct error *error)
{
    DIR *directory = recording->is_directory ? opendir(recording->name) : NULL;
    for (const struct dirent *entry; directory && (entry = readdir(directory));)
        unlinkat(dirfd(directory), entry->d_name, 0);
    if (directory) {
        closedir(directory);
        rmdir(recording->name);
    }
    return rename(path, recording->name) == 0 || FAIL_SYSTEM(error, path, "rename");
}

bool replace_recording(struct scan *scan, const char *path, const struct changes *changes,
                       struct error *error)
{
    struct output output;
    struct warnings ignored = {0};
    /* An output that replaced the file itself would wait for the disk. */
    char *new_path = string_format("%s.new", path);
    bool ok = output_create(&output, new_path, S_IRUSR | S_IWUSR, error);
    if (ok) {
        struct rewriter rewriter;
        rewriter_begin(&rewriter, &scan->recording, &output, &changes->build_ids, &ignored, error);
        if (changes->insert)
            changes->insert(&rewriter, scan, changes->context);
        ok = rewriter_finish(&rewriter) && output_commit(&output, error) &&
             replace(&scan->recording, new_path, error);
    }
    output_close(&output);
    warnings_free(&ignored);
    free(new_path);
    return ok;
}
