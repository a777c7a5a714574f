/*
 * The names of source files, on their way from a dump through an image to the user. perf splits
 * addr2line's FILE:LINE at the first colon, so a name in an image has none.
 */
#ifndef NATIVE_DWARF_PATHS_H
#define NATIVE_DWARF_PATHS_H

#include "base/string_set.h"

/* Of every unit. With none, eu-addr2line puts "(null)" before a relative name. */
#define IMAGE_SOURCE_DIRECTORY "."

/* For a function that was logged with no name. */
#define IMAGE_UNNAMED "[unnamed]" /* the symbol of a load whose name is empty */

/* How an image spells a name from a dump. Free the result. */
NEVER_NULL char *source_path_for_image(const char *logged);

/* For a file that holds a dump's text. It has no slash or colon. Free the result. */
NEVER_NULL char *source_text_file_name(const char *logged, uint64_t text_hash);
/* The reverse. NULL for the path of any other file. Free the result. */
char *source_name_of_text_file(const char *path);

/*
 * What to show for a name from a dump, and the same for what libdw makes of it in an image. The
 * result is part of the argument, a constant, or in `kept`.
 */
NEVER_NULL const char *source_path_from_dump(const char *logged, struct string_set *kept);
NEVER_NULL const char *source_path_from_image(const char *path, struct string_set *kept);

#endif
