/*
 * A JIT that does what its arguments say, one word after the other. While it runs a function, its
 * thread bears that function's name, so every sample in a recording says what it should be called.
 *
 *   private, shared, memfd, file   map an arena of that kind
 *   load=N, mapfile=N              put function N in slot N[0], logged in the dump or the perf map
 *   run=N                          run the function in slot N[0]
 *   protect, grow                  have the kernel announce the arena again
 *   fork ... exit                  a child does the words between; then the parent goes on
 *   exec                           start again, with the remaining words
 *   hold                           print the pid, and run function a until standard input ends
 */
#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include <jitwriter.h>

#define ARENA_SIZE ((size_t)1 << 16)
#define SLOT_SIZE 64
#define ALL_ACCESS (PROT_READ | PROT_WRITE | PROT_EXEC)
#define RUN_TIME (CLOCKS_PER_SEC / 80)

/* Counts its argument down to zero. */
#if defined(__x86_64__)
static const uint8_t loop[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
#else
static const uint32_t loop[] = {0xf1000400, 0x54ffffe1, 0xd65f03c0};
#endif

static jitwriter *writer;
static char *arena;

static void require(int succeeded, const char *action)
{
    if (!succeeded)
        err(1, "cannot %s", action);
}

static void map_arena(int flags, int fd)
{
    require(flags & MAP_ANONYMOUS || ftruncate(fd, 2 * ARENA_SIZE) == 0, "size the arena's file");
    arena = mmap(NULL, 2 * ARENA_SIZE, PROT_NONE, flags, fd, 0);
    require(arena != MAP_FAILED && mprotect(arena, ARENA_SIZE, ALL_ACCESS) == 0, "map the arena");
}

static char *slot(const char *name)
{
    return arena + (size_t)(unsigned char)name[0] * SLOT_SIZE;
}

static char *install(const char *name)
{
    char *code = memcpy(slot(name), loop, sizeof loop);
    __builtin___clear_cache(code, code + sizeof loop);
    return code;
}

static void add_to_perf_map(const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
    int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0600);
    require(fd >= 0, "write the perf map");
    dprintf(fd, "%zx %zx %s\n", (size_t)install(name), sizeof loop, name);
    close(fd);
    dprintf(STDOUT_FILENO, "%s\n", path);
}

/* The sanitizer would look for a signature before the code. */
__attribute__((no_sanitize("undefined"))) static void run(const char *name)
{
    void (*function)(long) = (void (*)(long))(uintptr_t)slot(name);
    prctl(PR_SET_NAME, name);
    for (clock_t end = clock() + RUN_TIME; clock() < end;)
        function(200000);
}

static void hold(void)
{
    run("a");
    dprintf(STDOUT_FILENO, "%d\n", getpid());
    while (poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 5) == 0)
        run("a");
}

/* Returns the last word that this process is to pass over. */
static char **fork_and_wait(char **word)
{
    pid_t child = fork();
    if (child == 0)
        return word;
    int status = 0;
    require(child > 0 && waitpid(child, &status, 0) == child && status == 0, "run a child");
    while (word[1] && strcmp(*word, "exit") != 0)
        word++;
    return word;
}

static void obey(const char *word)
{
    const char *name = strchr(word, '=') ? strchr(word, '=') + 1 : "";
    if (strcmp(word, "private") == 0)
        map_arena(MAP_PRIVATE | MAP_ANONYMOUS, -1);
    else if (strcmp(word, "shared") == 0)
        map_arena(MAP_SHARED | MAP_ANONYMOUS, -1);
    else if (strcmp(word, "memfd") == 0)
        map_arena(MAP_SHARED, memfd_create("code", 0));
    else if (strcmp(word, "file") == 0)
        map_arena(MAP_SHARED, open("code", O_RDWR | O_CREAT, 0600));
    else if (strcmp(word, "protect") == 0)
        require(!mprotect(arena, ARENA_SIZE, PROT_READ) && !mprotect(arena, ARENA_SIZE, ALL_ACCESS),
                "protect the arena");
    else if (strcmp(word, "grow") == 0)
        require(!mprotect(arena + ARENA_SIZE, ARENA_SIZE, ALL_ACCESS), "grow the arena");
    else if (strcmp(word, "hold") == 0)
        hold();
    else if (!arena)
        errx(2, "'%s' needs an arena", word);
    else if (strncmp(word, "load=", strlen("load=")) == 0)
        require(!jitwriter_add(writer, name, install(name), sizeof loop), "log a function");
    else if (strncmp(word, "mapfile=", strlen("mapfile=")) == 0)
        add_to_perf_map(name);
    else if (strncmp(word, "run=", strlen("run=")) == 0)
        run(name);
    else
        errx(2, "unknown word '%s'", word);
}

int main(int count, char **words)
{
    require(count > 0 && jitwriter_open(&writer, NULL) == 0, "open the dump");
    for (char **word = words + 1; *word && strcmp(*word, "exit") != 0; word++) {
        if (strcmp(*word, "fork") == 0)
            word = fork_and_wait(word);
        else if (strcmp(*word, "exec") == 0)
            require(execv("/proc/self/exe", word) == 0, "exec");
        else
            obey(*word);
    }
    /* A leak checker cannot run in every namespace. */
    _exit(jitwriter_close(writer) != 0);
}
