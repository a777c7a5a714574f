#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <unistd.h>

#include "tests/writer/host.h"

static pthread_t threads[8];
static unsigned thread_count;
static void (*thread_work)(unsigned number);

static void *run_thread(void *number)
{
    thread_work((unsigned)(uintptr_t)number);
    return NULL;
}

void start_threads(void (*work)(unsigned number), unsigned count)
{
    thread_work = work;
    thread_count = count;
    for (uintptr_t i = 0; i < count; i++)
        CHECK_OK(pthread_create(&threads[i], NULL, run_thread, (void *)i));
}

void join_threads(void)
{
    for (unsigned i = 0; i < thread_count; i++)
        CHECK_OK(pthread_join(threads[i], NULL));
}

void sleep_microseconds(unsigned microseconds)
{
    usleep(microseconds);
}

void kill_this_process(void)
{
    kill(getpid(), SIGKILL);
    abort();
}

char *map_before_hole(size_t size)
{
    char *memory = mmap(NULL, size + 65536, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    CHECK(memory != MAP_FAILED && mprotect(memory, size, PROT_READ | PROT_WRITE) == 0);
    return memory;
}

void *map_new_file(const char *path, size_t size)
{
    int descriptor = open(path, O_RDWR | O_CREAT | O_TRUNC, 0600);
    CHECK(descriptor >= 0 && ftruncate(descriptor, (off_t)size) == 0);
    void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    CHECK(memory != MAP_FAILED && close(descriptor) == 0);
    return memory;
}
