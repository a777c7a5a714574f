/* C++ and Rust names, without parameters or hashes, as perf shows them. */
#ifndef REPORT_DEMANGLE_H
#define REPORT_DEMANGLE_H

#include "base/warnings.h"

/* All zeros is ready for use. C++ needs a C++ run-time library, which is loaded if it is there. */
struct demangler {
    bool has_searched;
    char *(*demangle_cxx)(const char *symbol, char *out, size_t *size, int *status);
};

/* NULL if the symbol is not mangled, or cannot be read. Free the result. */
char *demangle(struct demangler *demangler, const char *symbol, struct warnings *warnings);

/* The same for each of Rust's two schemes. `limit` is set to the one that stopped it, if any. */
char *demangle_rust_legacy(const char *symbol);
char *demangle_rust_v0(const char *symbol, const char **limit);

#endif
