#include "report/demangle.h"

#include <ctype.h>
#include <dlfcn.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "report/warning_kinds.h"

#define LONGEST_SYMBOL 1024u
/* Each reference to an earlier part can multiply the length of the result. */
#define MOST_REFERENCES 32u

static bool find_library(struct demangler *demangler, struct warnings *warnings)
{
    static const char *const libraries[] = {"libstdc++.so.6", "libc++abi.so.1"};
    if (demangler->has_searched)
        return demangler->demangle_cxx;
    demangler->has_searched = true;
    for (size_t i = 0; i < LENGTH_OF(libraries); i++) {
        void *library = dlopen(libraries[i], RTLD_LAZY);
        void *function = library ? dlsym(library, "__cxa_demangle") : NULL;
        memcpy(&demangler->demangle_cxx, &function, sizeof function);
        if (function)
            return true;
    }
    warnings_add(warnings, &warning_no_demangler, NULL, NO_OFFSET,
                 "there are C++ names, but no C++ run-time library to read them with");
    return false;
}

/* Whether a name could end here: not before template arguments or an ABI tag. */
static bool may_end_name(const char *symbol, size_t length)
{
    if (!symbol[length] || symbol[length] == '.')
        return true;
    if (symbol[2] == 'T' || symbol[2] == 'G') /* a thunk or a guard keeps its parameters */
        return false;
    if (symbol[2] == 'N')
        return symbol[length - 1] == 'E';
    return symbol[length] != 'I' && symbol[length] != 'B';
}

static bool ends_reference(const char *symbol, size_t length)
{
    if (symbol[--length] != '_')
        return false;
    for (size_t back = 1; back <= 3 && back <= length; back++) {
        unsigned char letter = (unsigned char)symbol[length - back];
        if (letter == 'S' || letter == 'T')
            return true;
        if (!isdigit(letter) && !isupper(letter))
            return false;
    }
    return false;
}

/* How many plain names a nested name starts with, such as its namespaces. */
static unsigned count_leading_names(const char *symbol)
{
    const char *at = symbol + strlen("_Z");
    at += strspn(at, "Z");
    if (*at++ != 'N')
        return 0;
    at += strspn(at, "rVKRO");
    unsigned count = 0;
    for (char *name; isdigit((unsigned char)*at); count++) {
        size_t length = strtoul(at, &name, 10);
        if (strnlen(name, length) < length)
            break;
        at = name + length;
    }
    return count;
}

/*
 * Whether the reference that ends here starts a name in one of the leading scopes. Those hold no
 * references, so it adds to the result without multiplying it. Templates such as V8's have dozens.
 */
static bool names_leading_scope(const char *symbol, size_t length, unsigned leading_names)
{
    unsigned char digit = (unsigned char)symbol[length - 2];
    unsigned scope = isdigit(digit) ? digit - '0' + 1u : 0; /* S_, S0_, S1_ and so on */
    size_t size = strlen(scope ? "NS0_" : "NS_");
    return length > size && text_starts_with(symbol + length - size, "NS") &&
           scope + 1 < leading_names;
}

static void cut_qualifiers(char *name)
{
    static const char *const qualifiers[] = {" &&", " &", " volatile", " const"};
    for (size_t i = 0; i < LENGTH_OF(qualifiers); i++)
        if (text_ends_with(name, qualifiers[i]))
            name[strlen(name) - strlen(qualifiers[i])] = 0;
}

/*
 * The library always prints the parameters and the result's type. They come last in a symbol, so
 * the shortest start of it that the library accepts is the name alone.
 */
static char *demangle_cxx(const struct demangler *demangler, const char *symbol, const char **limit)
{
    char start[LONGEST_SYMBOL + 1] = "_Z";
    unsigned references = 0;
    unsigned leading_names = count_leading_names(symbol);
    for (size_t length = 3; symbol[length - 1]; length++) {
        references +=
            ends_reference(symbol, length) && !names_leading_scope(symbol, length, leading_names);
        if (length > LONGEST_SYMBOL || references > MOST_REFERENCES) {
            *limit = length > LONGEST_SYMBOL ? "1024 bytes" : "32 back-references";
            break;
        }
        start[length - 1] = symbol[length - 1];
        int status;
        char *name = may_end_name(symbol, length)
                         ? demangler->demangle_cxx(start, NULL, NULL, &status)
                         : NULL;
        if (name && symbol[2] != 'T')
            cut_qualifiers(name);
        if (name)
            return name;
    }
    return NULL;
}

char *demangle(struct demangler *demangler, const char *symbol, struct warnings *warnings)
{
    const char *limit = NULL;
    char *name = text_starts_with(symbol, "_R") ? demangle_rust_v0(symbol, &limit)
                                                : demangle_rust_legacy(symbol);
    if (!name && text_starts_with(symbol, "_Z") && find_library(demangler, warnings))
        name = demangle_cxx(demangler, symbol, &limit);
    if (limit)
        warnings_add(warnings, &warning_huge_mangled_name, NULL, NO_OFFSET,
                     "'%.200s' is past the limit of %s", symbol, limit);
    return name;
}
