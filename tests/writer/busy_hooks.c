/* Calls the hooks hard: from threads, across a fork, and up to a kill. */
#include <sys/wait.h>
#include <unistd.h>

#include "libjitwriter/jithooks.h"
#include "tests/writer/host.h"

#define FUNCTIONS 3000

static jithooks_add_symbol_function *add;
static jithooks_move_symbol_function *move;
static jithooks_function_entry_function *enter;
static char code[4 * FUNCTIONS + 4];
static char *const hot = code + 4 * FUNCTIONS;

static void enter_times(const char *function, int times)
{
    for (int i = 0; i < times; i++)
        enter((uintptr_t)function, 0);
}

/* The table of symbols grows while the others count. */
static void add_and_enter(unsigned thread)
{
    for (unsigned i = 0; i < FUNCTIONS; i++) {
        add(code + thread * FUNCTIONS + i, 1, "cold", 4);
        enter_times(code + thread * FUNCTIONS + i, 2);
        enter_times(hot, 10);
    }
}

static void threads(void)
{
    add(hot, 1, "hot", 3);
    start_threads(add_and_enter, 4);
    join_threads();
}

static void lifetimes(void)
{
    add(code, 1, "moved", 5);
    enter_times(code, 3);
    move(code, code + 1);
    enter_times(code + 1, 4);
    enter_times(code, 5); /* which nothing names now */
    add(code + 1, 1, "replacement", 11);
    enter_times(code + 1, 6);
    move(code + 9, code + 10);

    pid_t child = fork();
    int status = 0;
    if (child == 0)
        enter_times(code + 1, 100);
    else
        CHECK(waitpid(child, &status, 0) == child && status == 0);
}

static void nameless(void)
{
    add(code, 1, "old", 3);
    add(code, 1, NULL, 0);
    add(code, 1, "cut", 0);
}

static void killed(void)
{
    add(hot, 1, "hot", 3);
    enter_times(hot, 5000);
    sleep_microseconds(1100000);
    enter_times(hot, 2000);
    kill_this_process();
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"threads", threads}, {"lifetimes", lifetimes}, {"nameless", nameless}, {"killed", killed}};
    add = jithooks_find_add_symbol();
    move = jithooks_find_move_symbol();
    enter = jithooks_find_function_entry();
    CHECK(add && move && enter);
    return run_scenario(scenarios, COUNT(scenarios), argc == 2 ? argv[1] : NULL);
}
