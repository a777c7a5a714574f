/* A profiler with three of the hooks: all but the one for moves. */
#include <stdio.h>

#include "libjitwriter/jithooks.h"

jithooks_add_symbol_function jithooks_add_symbol;
jithooks_function_entry_function jithooks_function_entry;
jithooks_resolve_return_address_function jithooks_resolve_return_address;
int profiler_version(void);

void jithooks_add_symbol(const void *code, size_t size, const char *name, size_t name_length)
{
    printf("added %.*s: %.*s\n", (int)name_length, name, (int)size, (const char *)code);
}

void jithooks_function_entry(uintptr_t function, uintptr_t return_address_location)
{
    printf("entered %c, %u\n", *(const char *)function, (unsigned)return_address_location);
}

uintptr_t jithooks_resolve_return_address(uintptr_t location)
{
    return location + 2;
}

int profiler_version(void)
{
    return 0;
}
