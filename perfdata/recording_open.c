/* Finds and opens the files of a recording: one, or those of a directory. */
#include <dirent.h>
#include <unistd.h>

#include "base/files/file.h"
#include "base/text.h"
#include "perfdata/header.h"
#include "perfdata/warning_kinds.h"

static struct recording_part *add_part(struct recording *recording, const char *path,
                                       const struct input *input)
{
    *ARRAY_PUSH(&recording->files) = input->status;
    struct recording_part *part = ARRAY_PUSH(&recording->parts);
    *part = (struct recording_part){
        .name = string_copy(input_display_name(path)), .fd = input->fd, .size = input->size};
    return part;
}

static bool open_header_file(struct recording *recording, const char *path, unsigned flags,
                             struct error *error)
{
    struct input input;
    if (!input_open(&input, path, flags, error))
        return false;
    return header_read(recording, &input, add_part(recording, path, &input), error);
}

static int is_thread_file(const struct dirent *entry)
{
    const char *number = entry->d_name + strnlen(entry->d_name, strlen("data."));
    return text_starts_with(entry->d_name, "data.") && *number &&
           !number[strspn(number, "0123456789")];
}

/* `perf record --threads` leaves data.0, data.1 and so on beside `data`. Some may be empty. */
static bool open_thread_files(struct recording *recording, const char *directory, unsigned flags,
                              struct error *error)
{
    struct dirent **entries;
    int count = scandir(directory, &entries, is_thread_file, versionsort);
    if (count < 0)
        return FAIL_SYSTEM(error, directory, "list the directory");
    bool ok = true;
    for (int i = 0; i < count; i++) {
        char *path = string_format("%s/%s", directory, entries[i]->d_name);
        struct stat status;
        struct input input;
        bool is_empty = lstat(path, &status) == 0 && S_ISREG(status.st_mode) && !status.st_size;
        if (ok && !is_empty && (ok = input_open(&input, path, flags, error)))
            add_part(recording, path, &input);
        free(path);
        free(entries[i]);
    }
    free(entries);
    return ok;
}

static bool open_directory(struct recording *recording, const char *directory, unsigned flags,
                           struct warnings *warnings, struct error *error)
{
    char *data = string_format("%s/data", directory);
    char *kcore = string_format("%s/kcore_dir", directory);
    bool ok = access(data, F_OK) == 0 ||
              FAIL(error, directory, NO_OFFSET,
                   "is a directory, but not one that perf record wrote; name the recording in it");
    ok = ok && open_header_file(recording, data, flags, error) &&
         open_thread_files(recording, directory, flags, error);
    if (ok && access(kcore, F_OK) == 0)
        warnings_add(warnings, &warning_kcore_left_out, kcore, NO_OFFSET, "is not copied");
    free(data);
    free(kcore);
    return ok;
}

bool recording_open(struct recording *recording, const char *path, unsigned input_flags,
                    struct warnings *warnings, struct error *error)
{
    struct stat status;
    *recording = (struct recording){
        .name = string_copy(input_display_name(path)),
        .is_directory = !path_is_dash(path) && !stat(path, &status) && S_ISDIR(status.st_mode),
        .feature_word_size = sizeof(uint64_t),
    };
    if (recording->is_directory)
        return open_directory(recording, path, input_flags | INPUT_OWN_LINK, warnings, error);
    if (!open_header_file(recording, path, input_flags | INPUT_STREAM, error))
        return false;
    /* perf takes the `data` file of such a directory too, and then shows no samples. */
    if (!recording->features[PERFDATA_FEATURE_DIR_FORMAT] || strcmp(path_base(path), "data") != 0)
        return true;
    char *directory = path_directory(path);
    recording->is_directory = true;
    bool ok = open_thread_files(recording, directory, input_flags | INPUT_OWN_LINK, error);
    free(recording->name);
    recording->name = directory;
    return ok;
}
