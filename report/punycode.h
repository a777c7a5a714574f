/* RFC 3492's spelling of Unicode in ASCII, with "_" for its "-", as in Rust's symbols. */
#ifndef REPORT_PUNYCODE_H
#define REPORT_PUNYCODE_H

#include "base/buffer.h"

#define PUNYCODE_MAX_LENGTH 256u

/* Appends UTF-8. */
bool punycode_decode(const char *text, size_t length, struct buffer *out);

#endif
