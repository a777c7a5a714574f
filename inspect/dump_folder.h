/* The dumps of one run, as its processes left them in a folder and its subfolders. */
#ifndef INSPECT_DUMP_FOLDER_H
#define INSPECT_DUMP_FOLDER_H

#include "jitdump/dump.h"

/* Nobody named such a file, so it may not be a pipe. */
#define FOLDER_DUMP_FLAGS INPUT_ANY_OWNER

bool is_folder(const char *path);
/* Adds each jit-PID.dump below it, in order of name. Finding none is an error. */
bool dump_folder_list(const char *folder, struct string_set *paths, struct error *error);

struct run_dump {
    struct dump *dump;
    /* A forked child's dump starts with these, which an earlier dump of the run holds too. */
    size_t inherited_loads;
    size_t inherited_moves;
};

/* All zeros is empty. */
struct run_dumps {
    ARRAY(struct run_dump) list;
};

/* `path` is a dump or a folder. Close `run` after a failure too. */
bool run_dumps_open(struct run_dumps *run, const char *path, const struct dump_options *options,
                    struct warnings *warnings, struct error *error);
void run_dumps_close(struct run_dumps *run);

#endif
