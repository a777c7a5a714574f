#include "agents/collector/host.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

const void *host_exports(const char *symbol)
{
    const void *address = dlsym(RTLD_DEFAULT, symbol);
    if (!address)
        dlerror();
    return address;
}

static int path_has(struct dl_phdr_info *file, size_t size, void *part)
{
    (void)size;
    return strstr(file->dlpi_name, part) != NULL;
}

bool host_has_library(const char *part)
{
    return dl_iterate_phdr(path_has, (void *)part);
}

struct search {
    uintptr_t address;
    const char *text;
    size_t most;
};

static int search_file(struct dl_phdr_info *file, size_t size, void *context)
{
    (void)size;
    const struct search *search = context;
    const ElfW(Phdr) *end = file->dlpi_phdr + file->dlpi_phnum;
    bool is_it = false;
    for (const ElfW(Phdr) *part = file->dlpi_phdr; part < end; part++)
        is_it |= part->p_type == PT_LOAD &&
                 search->address - file->dlpi_addr - part->p_vaddr < part->p_memsz;
    for (const ElfW(Phdr) *part = file->dlpi_phdr; is_it && part < end; part++)
        if (part->p_type == PT_LOAD && (part->p_flags & (PF_R | PF_W)) == PF_R &&
            memmem((const void *)(file->dlpi_addr + part->p_vaddr),
                   part->p_filesz < search->most ? part->p_filesz : search->most, search->text,
                   strlen(search->text)))
            return 1;
    return 0;
}

bool loaded_file_holds(const void *address, const char *text, size_t most)
{
    return address &&
           dl_iterate_phdr(search_file, &(struct search){(uintptr_t)address, text, most});
}

bool file_holds(const char *path, const char *text)
{
    int fd = openat(AT_FDCWD, path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0)
        return false;
    struct stat status;
    size_t size = fstat(fd, &status) == 0 ? (size_t)status.st_size : 0;
    void *bytes = mmap(NULL, size, PROT_READ, MAP_PRIVATE, fd, 0);
    close(fd);
    if (bytes == MAP_FAILED)
        return false;
    bool holds = memmem(bytes, size, text, strlen(text));
    munmap(bytes, size);
    return holds;
}

bool command_has(const char *pattern)
{
    FILE *words = fopen("/proc/self/cmdline", "re");
    if (!words)
        return false;
    bool has = false;
    char *word = NULL;
    for (size_t room = 0; !has && getdelim(&word, &room, '\0', words) > 0;)
        has = fnmatch(pattern, word, 0) == 0;
    free(word);
    fclose(words);
    return has;
}
