/* Scripts and maps as they were when recorded: the copies beside a dump, or else the files. */
#ifndef SOURCEMAP_STORE_H
#define SOURCEMAP_STORE_H

#include "base/files/whole_file.h"

#define STORE_MAX_SIZE (512u << 20)

struct store {
    char *folder;         /* the dump's */
    unsigned input_flags; /* for what lies there */
    bool keeps_copies;
};

/* Where the file is to be read from. Free the result. */
NEVER_NULL char *store_locate(const struct store *store, const char *path);
bool store_has(const struct store *store, const char *path);

bool store_read(const struct store *store, const char *path, struct whole_file *file,
                struct error *error);
/* Copies a file that was read, with its time, if the store keeps copies. */
void store_keep(const struct store *store, const char *path, const struct whole_file *file);

#endif
