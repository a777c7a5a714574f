/*
 * AddressSanitizer does not watch mapped files. The linker's --wrap sends the product's mappings
 * here, where each becomes a heap block of the exact size.
 */
#include <errno.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/memory.h"
#include "tests/fuzz/harness.h"

/* Larger ones come from decompression, and would only exhaust the fuzzer's memory. */
#define LARGEST_MAPPING (64u << 20)

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset);
void *__wrap_mmap64(void *address, size_t size, int protection, int flags, int fd, off_t offset);
int __wrap_munmap(void *address, size_t size);
int __wrap_madvise(void *address, size_t size, int advice);

void *__wrap_mmap(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    REQUIRE(!address && size && protection == PROT_READ && !(flags & MAP_ANONYMOUS));
    if (size > LARGEST_MAPPING) {
        errno = ENOMEM;
        return MAP_FAILED;
    }
    void *block = memory_resize(NULL, size, 1);
    REQUIRE(pread(fd, block, size, offset) == (ssize_t)size);
    return block;
}

void *__wrap_mmap64(void *address, size_t size, int protection, int flags, int fd, off_t offset)
{
    return __wrap_mmap(address, size, protection, flags, fd, offset);
}

int __wrap_munmap(void *address, size_t size)
{
    (void)size;
    free(address);
    return 0;
}

/* MADV_DONTNEED would zero the block. */
int __wrap_madvise(void *address, size_t size, int advice)
{
    (void)address;
    (void)size;
    (void)advice;
    return 0;
}
