#include "libjitsampler/preload/harm.h"

#include <errno.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "base/own_runtime.h"
#include "libjitsampler/preload/capabilities.h"
#include "libjitsampler/preload/surroundings.h"

/* We take about 18 MB of addresses, and more for each of the program's threads. */
#define AMPLE_ADDRESS_SPACE (4ull << 30)
#define AMPLE_PROCESSES 512u
#define MAY_LOCK (1u << 14) /* CAP_IPC_LOCK */
#define FIRST_USER_NAMESPACE 0xeffffffdu

static bool copy_from_memory(const struct program_image *image, const ElfW(Phdr) * segment,
                             uintptr_t offset, void *out, size_t size)
{
    memcpy(out, (const void *)(image->base + segment->p_vaddr + offset), size);
    return true;
}

/* The program comes first. valgrind would report our threads' memory as its errors. */
static int judge_file(struct dl_phdr_info *file, size_t size, void *is_first)
{
    (void)size;
    struct program_image image = {file->dlpi_phdr, file->dlpi_phnum, file->dlpi_addr, -1,
                                  copy_from_memory};
    char names[MOST_IMPORTED_NAMES];
    bool is_unfit = *(bool *)is_first ? has_own_runtime(&image, image_imports(&image), names)
                                      : strstr(file->dlpi_name, "/vgpreload_") != NULL;
    *(bool *)is_first = false;
    return is_unfit;
}

static bool has_new_surroundings(const char *noted)
{
    char *rest;
    unsigned long filters = strtoul(noted, &rest, 10);
    if (*rest != ',')
        return false;
    struct surroundings now = own_surroundings();
    return now.filters > filters || (now.tracer && now.tracer != strtoul(rest + 1, NULL, 10));
}

static bool is_below(uint8_t kind, uint64_t ample)
{
    struct rlimit limit;
    return getrlimit(kind, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY &&
           (uint64_t)limit.rlim_cur < ample;
}

bool limits_are_tight(void)
{
    return is_below(RLIMIT_AS, AMPLE_ADDRESS_SPACE) || is_below(RLIMIT_DATA, AMPLE_ADDRESS_SPACE) ||
           is_below(RLIMIT_NPROC, AMPLE_PROCESSES);
}

/* The capability counts only in the first user namespace. */
static bool may_lock_any_amount(void)
{
    int before = errno;
    struct stat space;
    bool may = own_capabilities().effective & MAY_LOCK && stat("/proc/self/ns/user", &space) == 0 &&
               space.st_ino == FIRST_USER_NAMESPACE;
    errno = before;
    return may;
}

bool locking_is_tight(void)
{
    return is_below(RLIMIT_MEMLOCK, AMPLE_ADDRESS_SPACE) && !may_lock_any_amount();
}

bool would_harm_program(const char *noted)
{
    return dl_iterate_phdr(judge_file, &(bool){true}) || limits_are_tight() ||
           has_new_surroundings(noted);
}
