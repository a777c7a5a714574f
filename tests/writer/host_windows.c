#include <windows.h>

#include "tests/writer/host.h"

static HANDLE threads[8];
static unsigned thread_count;
static void (*thread_work)(unsigned number);

static DWORD WINAPI run_thread(void *number)
{
    thread_work((unsigned)(uintptr_t)number);
    return 0;
}

void start_threads(void (*work)(unsigned number), unsigned count)
{
    thread_work = work;
    thread_count = count;
    for (uintptr_t i = 0; i < count; i++) {
        threads[i] = CreateThread(NULL, 0, run_thread, (void *)i, 0, NULL);
        CHECK(threads[i] != NULL);
    }
}

void join_threads(void)
{
    CHECK(WaitForMultipleObjects(thread_count, threads, TRUE, INFINITE) == WAIT_OBJECT_0);
}

void sleep_microseconds(unsigned microseconds)
{
    Sleep((microseconds + 999) / 1000);
}

void kill_this_process(void)
{
    TerminateProcess(GetCurrentProcess(), 9);
    abort();
}

char *map_before_hole(size_t size)
{
    char *memory = VirtualAlloc(NULL, size + 65536, MEM_RESERVE, PAGE_NOACCESS);
    CHECK(memory && VirtualAlloc(memory, size, MEM_COMMIT, PAGE_READWRITE));
    return memory;
}

void *map_new_file(const char *path, size_t size)
{
    HANDLE file = CreateFileA(path, GENERIC_READ | GENERIC_WRITE, 0, NULL, CREATE_ALWAYS, 0, NULL);
    HANDLE section = CreateFileMappingA(file, NULL, PAGE_READWRITE, 0, (DWORD)size, NULL);
    void *memory = MapViewOfFile(section, FILE_MAP_WRITE, 0, 0, size);
    CHECK(memory != NULL);
    return memory;
}
