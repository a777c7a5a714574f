/* Which of the process's files have opened a dump. The bridges leave their code to them. */
#ifndef AGENTS_COLLECTOR_OWN_DUMPS_H
#define AGENTS_COLLECTOR_OWN_DUMPS_H

#include <link.h>
#include <stdbool.h>

/* `opener` is an address in the code that opened one. */
void own_dumps_note(const void *opener);
unsigned own_dumps_count(void);
bool module_has_own_dump(const struct dl_phdr_info *module);
bool module_holds(const struct dl_phdr_info *module, uintptr_t address);

/* For the file that holds `code`. The collector exports it to the one for Intel's API. */
__attribute__((visibility("default"))) bool jitdump_has_own_dump(const void *code);

#endif
