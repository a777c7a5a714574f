/* The URLs by which JavaScript names its files. Free each result. */
#ifndef BASE_URL_H
#define BASE_URL_H

#include "base/memory.h"

/* Undoes the %XX escapes. */
NEVER_NULL char *url_decode(const char *text);
/* NULL for anything but a file: URL. */
char *url_file_path(const char *url);

#endif
