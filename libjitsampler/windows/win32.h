/* Windows 8 and later. */
#ifndef LIBJITSAMPLER_WINDOWS_WIN32_H
#define LIBJITSAMPLER_WINDOWS_WIN32_H

#ifndef _WIN32_WINNT
#define _WIN32_WINNT 0x0602
#endif
#define WIN32_LEAN_AND_MEAN
#include <windows.h>

#include "libjitsampler/system.h"

/* Once exit() has begun, no thread may be suspended. */
bool jsmp_process_is_exiting(void);

/* Converts to UTF-8 and cuts to fit. Leaves `name` as it is on failure. */
void jsmp_copy_wide_name(char *name, size_t size, const wchar_t *text);

/* A function that not every version has, or NULL. */
#define OPTIONAL_FUNCTION(type, library, name)                                                     \
    ((type)(void (*)(void))GetProcAddress(GetModuleHandleW(library), name))

#endif
