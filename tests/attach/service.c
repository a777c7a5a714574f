/*
 * A service as tests/support/running.py describes it. Its work is the generated function "hot".
 *
 *   dump, map   log that function in a dump, or in a perf map that stays open
 *   listens     log it when a profiler asks
 *   churn       start and end threads all the time, and give the work to one that is new
 *   jvm         look like a JVM that never answers, by mapping ./libjvm.so
 *   handles     print "quit" at SIGQUIT
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <time.h>
#include <unistd.h>

#include <jitwriter.h>

#define WORK_NANOSECONDS 80000000
#define THREAD_LIFE_MICROSECONDS 2000

/* Counts its argument down to zero. */
#if defined(__x86_64__)
static const uint8_t loop[] = {0x48, 0xff, 0xcf, 0x75, 0xfb, 0xc3};
#else
static const uint32_t loop[] = {0xf1000400, 0x54ffffe1, 0xd65f03c0};
#endif

static char *code;
static bool churns;
static sem_t asked, answered;

static void require(bool succeeded, const char *action)
{
    if (!succeeded)
        err(1, "cannot %s", action);
}

static int64_t cpu_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

__attribute__((noinline)) static void native_work(void)
{
    for (volatile int left = 100000; left; left--)
        continue;
}

/* The sanitizer would look for a signature before the code. */
__attribute__((no_sanitize("undefined"))) static void work(void)
{
    for (int64_t end = cpu_time() + WORK_NANOSECONDS; cpu_time() < end; native_work())
        ((void (*)(long))(uintptr_t)code)(1000000);
}

static pthread_t start(void *(*function)(void *))
{
    pthread_t thread;
    require(pthread_create(&thread, NULL, function, NULL) == 0, "start a thread");
    return thread;
}

static void *live_briefly(void *unused)
{
    usleep(THREAD_LIFE_MICROSECONDS);
    if (sem_trywait(&asked) == 0) {
        work();
        sem_post(&answered);
    }
    return unused;
}

static void *churn(void *unused)
{
    while (pthread_join(start(live_briefly), NULL) == 0)
        continue;
    return unused;
}

static void *idle(void *unused)
{
    while (pause())
        continue;
    return unused;
}

static void on_quit(int number)
{
    (void)number;
    if (write(STDOUT_FILENO, "quit\n", sizeof "quit\n" - 1) < 0)
        _exit(1);
}

static void on_switch(jitwriter *writer, void *unused)
{
    (void)unused;
    jitwriter_add(writer, "hot", code, sizeof loop);
}

static void obey(const char *word)
{
    static jitwriter *writer;
    static jitwriter_listener *listener;
    if (strcmp(word, "dump") == 0) {
        require(!jitwriter_open(&writer, NULL) && !jitwriter_add(writer, "hot", code, sizeof loop),
                "log a function");
    } else if (strcmp(word, "map") == 0) {
        char path[64];
        snprintf(path, sizeof path, "/tmp/perf-%d.map", getpid());
        int fd = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW, 0600);
        require(dprintf(fd, "%zx %zx hot\n", (size_t)code, sizeof loop) > 0, "write the perf map");
    } else if (strcmp(word, "listens") == 0) {
        require(!jitwriter_listen(&listener, on_switch, NULL), "listen");
    } else if (strcmp(word, "churn") == 0) {
        churns = true;
        start(churn);
        start(churn);
    } else if (strcmp(word, "jvm") == 0) {
        int fd = open("libjvm.so", O_RDONLY);
        require(mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE, fd, 0) != MAP_FAILED, "map it");
        pthread_setname_np(start(idle), "Signal Dispatch");
    } else if (strcmp(word, "handles") == 0) {
        signal(SIGQUIT, on_quit);
    }
}

int main(int count, char **words)
{
    code = mmap(NULL, sizeof loop, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS,
                -1, 0);
    require(code != MAP_FAILED && !sem_init(&asked, 0, 0) && !sem_init(&answered, 0, 0), "start");
    memcpy(code, loop, sizeof loop);
    __builtin___clear_cache(code, code + sizeof loop);
    for (int i = 1; i < count; i++)
        obey(words[i]);
    dprintf(STDOUT_FILENO, "%zx\n", (size_t)code);
    while (getchar() != EOF) {
        if (churns)
            require(sem_post(&asked) == 0 && sem_wait(&answered) == 0, "pass the work on");
        else
            work();
        dprintf(STDOUT_FILENO, "done\n");
    }
    /* A leak checker cannot run in every namespace. */
    _exit(0);
}
