#include "agents/gdb/interfaces.h"

#include <string.h>

#include "agents/collector/own_dumps.h"
#include "agents/gdb/elf_view.h"
#include "agents/gdb/peek.h"

#define MOST_INTERFACES 64u
#define MOST_IN_A_FILE 8u
#define REMEMBERED_MODULES 4096u

static struct interface interfaces[MOST_INTERFACES];
static size_t interface_count;
static uint64_t searched[REMEMBERED_MODULES];
static size_t searched_count;
static unsigned long long known_changes;

static bool was_searched(uint64_t module)
{
    for (size_t i = 0; i < searched_count && i < REMEMBERED_MODULES; i++)
        if (searched[i] == module)
            return true;
    searched[searched_count++ % REMEMBERED_MODULES] = module;
    return false;
}

static void add_interface(uint64_t module, uintptr_t descriptor)
{
    for (size_t i = 0; i < interface_count; i++)
        if (interfaces[i].module == module && interfaces[i].list.descriptor == descriptor)
            return;
    if (interface_count < MOST_INTERFACES)
        interfaces[interface_count++] = (struct interface){module, .list.descriptor = descriptor};
}

static void search(const struct dl_phdr_info *module, uint64_t identity)
{
    uintptr_t values[MOST_IN_A_FILE];
    size_t count = elf_find_variables(*module->dlpi_name ? module->dlpi_name : "/proc/self/exe",
                                      "__jit_debug_descriptor", sizeof(struct gdb_descriptor),
                                      values, MOST_IN_A_FILE);
    for (size_t i = 0; i < count; i++)
        if (module_holds(module, module->dlpi_addr + values[i]))
            add_interface(identity, module->dlpi_addr + values[i]);
}

static int visit(struct dl_phdr_info *module, size_t size, void *unused)
{
    (void)size, (void)unused;
    if (module_has_own_dump(module))
        return 0;
    uint64_t identity = hash_more(HASH_START, &module->dlpi_addr, sizeof module->dlpi_addr);
    identity = hash_more(identity, module->dlpi_name, strlen(module->dlpi_name));
    if (!was_searched(identity))
        search(module, identity);
    for (size_t i = 0; i < interface_count; i++)
        interfaces[i].is_wanted |= interfaces[i].module == identity;
    return 0;
}

static int count_changes(struct dl_phdr_info *module, size_t size, void *changes)
{
    (void)size;
    *(unsigned long long *)changes = module->dlpi_adds + module->dlpi_subs + own_dumps_count();
    return 1;
}

void interfaces_update(void)
{
    unsigned long long changes = 0;
    dl_iterate_phdr(count_changes, &changes);
    if (changes == known_changes)
        return;
    known_changes = changes;
    for (size_t i = 0; i < interface_count; i++)
        interfaces[i].is_wanted = false;
    dl_iterate_phdr(visit, NULL);
}

struct interfaces interfaces_found(void)
{
    return (struct interfaces){interfaces, interface_count};
}
