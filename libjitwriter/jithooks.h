/*
 * Profiler hooks: a runtime tells a profiler about its code, with nothing to link.
 *
 *     jithooks_add_symbol_function *add_symbol = jithooks_find_add_symbol();     at start-up
 *     if (add_symbol)
 *         add_symbol(code, size, name, strlen(name));                            for each function
 *
 * A profiler is a library that exports any of jithooks_add_symbol, jithooks_move_symbol,
 * jithooks_function_entry and jithooks_resolve_return_address, with the types below and C linkage.
 * libjithooks.so is one: preload it, and the runtime writes a jitdump file.
 *
 * On ELF and Mach-O systems the look-ups search the loaded modules, all but those opened with
 * RTLD_LOCAL. On Windows they search the DLLs that the program imports, and those that the module
 * which includes this header imports. With glibc before 2.34, link with -ldl.
 *
 * Errors     A look-up gives NULL when the hook is absent. Nothing else can fail.
 * Ownership  A hook's arguments remain the caller's, and are not used after it returns. A hook
 *            stays valid while its library is loaded.
 * Threads    Any thread may look up or call a hook, but a signal handler may not. A look-up is
 *            slow: do it once.
 */
#ifndef JITHOOKS_H
#define JITHOOKS_H

#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef _WIN32
#include <windows.h>
#else
#include <dlfcn.h>
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* There is new code, which has not run yet. The name need not end with a NUL. */
typedef void jithooks_add_symbol_function(const void *code, size_t size, const char *name,
                                          size_t name_length);

/* The code that started at `old_code` now starts at `new_code`, and has not run there yet. */
typedef void jithooks_move_symbol_function(const void *old_code, const void *new_code);

/*
 * The code that starts at `function` has been entered. `return_address_location` is where its
 * return address is stored, which a profiler may replace in order to see it return; or 0. This is
 * an ordinary C function: generated code must save what a call can destroy.
 */
typedef void jithooks_function_entry_function(uintptr_t function,
                                              uintptr_t return_address_location);

/*
 * Where the true return address is now, if a profiler has replaced the one at `location`;
 * otherwise `location`. A runtime that reads or patches return addresses asks this first.
 */
typedef uintptr_t jithooks_resolve_return_address_function(uintptr_t location);

typedef void jithooks_private_function(void);

#ifdef _WIN32

/* By the DLLs' names, since an imported address may have been forwarded to another DLL. */
static inline FARPROC jithooks_private_search(HMODULE module, const char *name)
{
    const char *base = (const char *)module;
    const IMAGE_NT_HEADERS *headers =
        (const IMAGE_NT_HEADERS *)(base + ((const IMAGE_DOS_HEADER *)base)->e_lfanew);
    DWORD table =
        headers->OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    const IMAGE_IMPORT_DESCRIPTOR *import = (const IMAGE_IMPORT_DESCRIPTOR *)(base + table);
    FARPROC found = NULL;
    for (; table && !found && import->Name; import++) {
        HMODULE imported = GetModuleHandleA(base + import->Name);
        found = imported ? GetProcAddress(imported, name) : NULL;
    }
    return found;
}

static inline jithooks_private_function *jithooks_private_find(const char *name)
{
    static const char in_this_module = 0;
    const DWORD flags =
        GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT;
    HMODULE module;
    FARPROC found = jithooks_private_search(GetModuleHandleA(NULL), name);
    if (!found && GetModuleHandleExA(flags, &in_this_module, &module))
        found = jithooks_private_search(module, name);
    return (jithooks_private_function *)found;
}

#else

static inline jithooks_private_function *jithooks_private_find(const char *name)
{
    jithooks_private_function *found = NULL;
    void *modules = dlopen(NULL, RTLD_LAZY); /* RTLD_DEFAULT would need _GNU_SOURCE */
    if (modules) {
        void *address = dlsym(modules, name);
        memcpy(&found, &address, sizeof found);
        dlclose(modules);
    }
    if (!found)
        dlerror(); /* which the runtime might otherwise take for its own */
    return found;
}

#endif

/* The hook for new code, or NULL. */
static inline jithooks_add_symbol_function *jithooks_find_add_symbol(void)
{
    return (jithooks_add_symbol_function *)jithooks_private_find("jithooks_add_symbol");
}

/* The hook for moved code, or NULL. */
static inline jithooks_move_symbol_function *jithooks_find_move_symbol(void)
{
    return (jithooks_move_symbol_function *)jithooks_private_find("jithooks_move_symbol");
}

/* The hook for entries into generated code, or NULL. */
static inline jithooks_function_entry_function *jithooks_find_function_entry(void)
{
    return (jithooks_function_entry_function *)jithooks_private_find("jithooks_function_entry");
}

/* The hook that finds replaced return addresses, or NULL: then none is ever replaced. */
static inline jithooks_resolve_return_address_function *jithooks_find_resolve_return_address(void)
{
    return (jithooks_resolve_return_address_function *)jithooks_private_find(
        "jithooks_resolve_return_address");
}

/* 1 if any of the four hooks is there, or else 0. */
static inline int jithooks_profiler_is_present(void)
{
    return jithooks_find_add_symbol() || jithooks_find_move_symbol() ||
           jithooks_find_function_entry() || jithooks_find_resolve_return_address();
}

#ifdef __cplusplus
}
#endif

#endif
