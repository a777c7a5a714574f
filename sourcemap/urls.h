/* The URLs in scripts and their maps. Nothing here touches the network. */
#ifndef SOURCEMAP_URLS_H
#define SOURCEMAP_URLS_H

#include "base/buffer.h"

/* The value of a digit, or -1. */
int base64_digit(char digit);

bool url_has_scheme(const char *url);
/*
 * The path that `url` names when it stands in the file `base`. Any URL with a scheme but file: is
 * left as it is. Free the result.
 */
NEVER_NULL char *url_resolve(const char *url, const char *base);
/* Appends what a data: URL holds. False for any other URL. */
bool url_read_data(const char *url, struct buffer *data);

/* The URL in a script's last sourceMappingURL comment, or NULL. Free the result. */
char *url_of_map(const char *script, size_t size);
/* Whether a script's last bytes can be the end of such a comment, if its start is not among them.
 */
bool may_end_inline_map(const char *tail, size_t size);

#endif
