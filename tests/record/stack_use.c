/* Prints how many bytes of stack each call takes that a crash handler is likely to make. */
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <ucontext.h>
#include <unistd.h>

#define PAINT 0x5a
#define PAGE 4096u

static char *const words[] = {(char *)"none", NULL};
static char stack[64 << 10];
static sigset_t no_signals;
static void *page;

#define CALLS(X)                                                                                   \
    X(opening, close(open("/dev/null", O_RDONLY)))                                                 \
    X(creating, close(open("log", O_WRONLY | O_CREAT, 0600)))                                      \
    X(mapping, page = mmap(NULL, PAGE, PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))            \
    X(protecting, mprotect(page, PAGE, PROT_READ))                                                 \
    X(unmapping, munmap(page, PAGE))                                                               \
    X(reading_variable, page = getenv("HOME"))                                                     \
    X(resetting, signal(SIGSEGV, SIG_DFL))                                                         \
    X(blocking, sigprocmask(SIG_BLOCK, &no_signals, NULL))                                         \
    X(sleeping, nanosleep(&(struct timespec){0, 1}, NULL))                                         \
    X(polling, poll(NULL, 0, 0))                                                                   \
    X(calling, syscall(SYS_gettid))                                                                \
    X(limiting, setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0}))                                    \
    X(forking, fork() ? (void)wait(NULL) : _exit(0))                                               \
    X(starting, execv("/dev/null", words))                                                         \
    X(starting_by_descriptor, fexecve(STDIN_FILENO, words, environ))

#define DEFINE(name, call)                                                                         \
    static void name(void)                                                                         \
    {                                                                                              \
        call;                                                                                      \
    }
CALLS(DEFINE)

static void measure(const char *name, void (*call)(void))
{
    ucontext_t here, there;
    memset(stack, PAINT, sizeof stack);
    getcontext(&there);
    there.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
    there.uc_link = &here;
    makecontext(&there, call, 0);
    swapcontext(&here, &there);
    size_t unused = 0;
    while (stack[unused] == PAINT)
        unused++;
    printf("%s %zu\n", name, sizeof stack - unused);
}

int main(void)
{
#define MEASURE(name, call) measure(#name, name);
    CALLS(MEASURE)
    return 0;
}
