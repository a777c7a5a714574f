/* A runtime that uses only jithooks.h. It prints which hooks it found, and calls those. */
#include "libjitwriter/jithooks.h"

#include <errno.h>
#include <stdio.h>

#ifdef IMPORT_PROFILER
int profiler_version(void); /* a call to it is what makes the program import the library */
#endif

int main(void)
{
    static const char code[32] = "the bytes of two functions.....";
    jithooks_add_symbol_function *add = jithooks_find_add_symbol();
    jithooks_move_symbol_function *move = jithooks_find_move_symbol();
    jithooks_function_entry_function *enter = jithooks_find_function_entry();
    jithooks_resolve_return_address_function *resolve = jithooks_find_resolve_return_address();
    printf("present %d: %d %d %d %d\n", jithooks_profiler_is_present(), add != NULL, move != NULL,
           enter != NULL, resolve != NULL);
    errno = EDOM;
    if (add)
        add(code, 16, "first, and not this", 5);
    if (move)
        move(code, code + 16);
    if (enter)
        enter((uintptr_t)(code + 16), 8);
    if (errno != EDOM)
        return 1;
    if (resolve)
        printf("resolved to %u\n", (unsigned)resolve(40));
#ifdef IMPORT_PROFILER
    return profiler_version();
#else
    return 0;
#endif
}
