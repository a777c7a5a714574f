/* The preload libraries and the JVM agent, which are installed with this program. */
#ifndef RECORD_HELPERS_H
#define RECORD_HELPERS_H

/* Its path, or NULL if it is not there. Free the result. */
char *find_helper(const char *name);
/* The same, but in the folder of `other`, which find_helper() gave. */
char *find_helper_beside(const char *name, const char *other);

#endif
