#include "agents/collector/program.h"

#include <fcntl.h>
#include <limits.h>
#include <link.h>
#include <string.h>
#include <sys/auxv.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agents/collector/variables.h"
#include "base/own_runtime.h"
#include "base/slots.h"

/* The kernel's limits on #! lines. */
#define LONGEST_FIRST_LINE 256
#define MOST_SCRIPTS 5
#define MOST_SEGMENTS 32
#define MOST_AT_ONCE 64

_Static_assert(MOST_IMPORTED_NAMES <= PATH_MAX, "they are read into the room for a path");

/* The linker's name for the ELF header of the file that this code is in. */
extern const ElfW(Ehdr) __ehdr_start __attribute__((visibility("hidden")));

/* A crash handler may run exec() on a stack of 8 KiB, and a child of vfork() may not allocate. */
static struct scratch {
    ElfW(Phdr) segments[MOST_SEGMENTS];
    char path[PATH_MAX];
} scratches[MOST_AT_ONCE];
static atomic_bool is_scratch_taken[MOST_AT_ONCE];

/* NULL if all are in use. */
static struct scratch *take_scratch(void)
{
    size_t slot = slot_take(is_scratch_taken, MOST_AT_ONCE);
    return slot < MOST_AT_ONCE ? &scratches[slot] : NULL;
}

static void release_scratch(const struct scratch *scratch)
{
    is_scratch_taken[scratch - scratches] = false;
}

/* Leaves the file's path in `path`. A name with a slash is not searched for. */
static bool find_file(char *path, const char *name, size_t length, const char *folders, int mode)
{
    if (!folders || memchr(name, '/', length))
        folders = "";
    for (;; folders++) {
        size_t prefix = strcspn(folders, ":");
        if (prefix + length + 1 < PATH_MAX) {
            char *end = mempcpy(path, folders, prefix);
            if (prefix)
                *end++ = '/';
            *(char *)mempcpy(end, name, length) = '\0';
            if (access(path, mode) == 0)
                return true;
        }
        folders += prefix;
        if (!*folders)
            return false;
    }
}

static const char *own_loader(void)
{
    const ElfW(Phdr) *segments = (const ElfW(Phdr) *)getauxval(AT_PHDR);
    uintptr_t base = 0;
    for (size_t i = 0; i < getauxval(AT_PHNUM); i++) {
        if (segments[i].p_type == PT_PHDR)
            base = (uintptr_t)segments - segments[i].p_vaddr;
        if (segments[i].p_type == PT_INTERP)
            return (const char *)(base + segments[i].p_vaddr);
    }
    return NULL;
}

static bool is_other_loader(const char *path)
{
    const char *own = own_loader();
    struct stat ours;
    struct stat theirs;
    return own && strcmp(own, path) != 0 &&
           (stat(own, &ours) || stat(path, &theirs) || ours.st_dev != theirs.st_dev ||
            ours.st_ino != theirs.st_ino);
}

bool is_qemu(const char *program)
{
    const char *slash = strrchr(program, '/');
    return strncmp(slash ? slash + 1 : program, "qemu-", strlen("qemu-")) == 0;
}

static bool copy_from_file(const struct program_image *image, const ElfW(Phdr) * segment,
                           uintptr_t offset, void *out, size_t size)
{
    return pread(image->fd, out, size, (off_t)(segment->p_offset + offset)) == (ssize_t)size;
}

static bool starts_with_asan(const struct program_image *image, struct imports imports)
{
    char name[sizeof "libclang_rt.asan"] = "";
    return imports.first_library &&
           image_read(image, imports.first_library, name, sizeof name - 1) && strstr(name, "asan");
}

static enum fit fit_of_file(int fd, bool runs_guests, struct scratch *scratch, bool *has_asan)
{
    ElfW(Ehdr) header;
    if (pread(fd, &header, sizeof header, 0) != (ssize_t)sizeof header ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0)
        return FIT_OR_UNKNOWN;
    if (header.e_ident[EI_CLASS] != __ehdr_start.e_ident[EI_CLASS] ||
        header.e_machine != __ehdr_start.e_machine)
        return FOREIGN;
    ElfW(Phdr) *segments = scratch->segments;
    char *text = scratch->path;
    size_t count = header.e_phnum < MOST_SEGMENTS ? header.e_phnum : MOST_SEGMENTS;
    size_t size = count * sizeof *segments;
    if (pread(fd, segments, size, (off_t)header.e_phoff) != (ssize_t)size)
        return FIT_OR_UNKNOWN;
    for (size_t i = 0; i < count; i++) {
        if (segments[i].p_type != PT_INTERP)
            continue;
        ssize_t length = pread(fd, text, PATH_MAX - 1, (off_t)segments[i].p_offset);
        text[length > 0 ? length : 0] = '\0';
        if (is_other_loader(text))
            return FOREIGN;
        struct program_image image = {segments, count, 0, fd, copy_from_file};
        struct imports imports = image_imports(&image);
        *has_asan = starts_with_asan(&image, imports);
        return has_own_runtime(&image, imports, text) ? OWN_RUNTIME : FIT_OR_UNKNOWN;
    }
    return runs_guests ? FOREIGN : OUT_OF_REACH;
}

/* Leaves in `path` the program that a script's first line names. */
static bool read_interpreter(int fd, char *path)
{
    ssize_t length = pread(fd, path, LONGEST_FIRST_LINE, 0);
    if (length < 2 || memcmp(path, "#!", 2) != 0)
        return false;
    path[length] = '\0';
    char *name = path + 2 + strspn(path + 2, " \t");
    name[strcspn(name, " \t\n")] = '\0';
    memmove(path, name, strlen(name) + 1);
    return true;
}

static enum fit fit_of(const char *program, bool search_path, struct scratch *scratch,
                       bool *has_asan)
{
    char *path = scratch->path;
    const char *folders = search_path ? variable_in(environ, "PATH") : NULL;
    struct stat status;
    if (!find_file(path, program, strlen(program), folders, X_OK))
        return FIT_OR_UNKNOWN;
    for (int depth = 0;
         depth <= MOST_SCRIPTS && stat(path, &status) == 0 && S_ISREG(status.st_mode); depth++) {
        int fd = openat(AT_FDCWD, path, O_RDONLY | O_CLOEXEC);
        bool is_script = fd >= 0 && read_interpreter(fd, path);
        enum fit fit = fd >= 0 && !is_script ? fit_of_file(fd, is_qemu(program), scratch, has_asan)
                                             : FIT_OR_UNKNOWN;
        if (fd >= 0)
            close(fd);
        if (!is_script)
            return fit == FIT_OR_UNKNOWN && status.st_mode & (S_ISUID | S_ISGID) ? OUT_OF_REACH
                                                                                 : fit;
    }
    return FIT_OR_UNKNOWN;
}

enum fit program_examine(const char *program, bool search_path, bool *has_asan)
{
    struct scratch *scratch = take_scratch();
    if (!scratch)
        return FIT_OR_UNKNOWN;
    enum fit fit = fit_of(program, search_path, scratch, has_asan);
    release_scratch(scratch);
    return fit;
}

enum fit program_fit(const char *program, bool search_path)
{
    return program_examine(program, search_path, &(bool){false});
}

bool program_takes_helpers(const char *program)
{
    return program_fit(program, true) == FIT_OR_UNKNOWN;
}

bool library_is_there(const char *name, size_t length, char *const *environment)
{
    struct scratch *scratch = take_scratch();
    if (!scratch)
        return true;
    bool is_there =
        find_file(scratch->path, name, length, variable_in(environment, "LD_LIBRARY_PATH"), R_OK);
    release_scratch(scratch);
    return is_there;
}
