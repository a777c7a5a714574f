/*
 * Where a command that root records leaves its files after it has become another user, who cannot
 * reach the run's folder. Anyone may write there who knows the way, and only the command does: the
 * folder's name is a secret, inside one that cannot be listed.
 */
#ifndef RECORD_GUESTS_H
#define RECORD_GUESTS_H

/* Returns its path, or NULL if there is no place for one. */
char *guests_create(void);

/* Shuts the guests out, shows `keep` each of their regular files, and removes it all. */
void guests_remove(char *path, void (*keep)(int fd, const char *name, const void *context),
                   const void *context);
/* The last two steps, for any folder that someone else may have changed. */
void guests_remove_folder(int parent, const char *name,
                          void (*keep)(int fd, const char *name, const void *context),
                          const void *context);

#endif
