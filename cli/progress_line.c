#include "cli/progress_line.h"

#include <stdbool.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "base/progress.h"

#define FIRST_AFTER_MS 500u
#define EVERY_MS 100u
#define WIDTH 50

static uint64_t next_update;
static const char *shown_stage;

static uint64_t milliseconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

/* Spaces rather than an escape code, so that any terminal will do. */
static void display(const char *stage, unsigned percent)
{
    if (!stage) {
        if (shown_stage)
            fprintf(stderr, "%*s\r", WIDTH, "");
        shown_stage = NULL;
        return;
    }
    bool is_outdated = shown_stage && shown_stage != stage;
    if (!is_outdated && milliseconds() < next_update)
        return;
    char line[WIDTH + 1];
    snprintf(line, sizeof line, "jitdump: %s: %u%%", stage, percent);
    fprintf(stderr, "%-*s\r", WIDTH, line);
    shown_stage = stage;
    next_update = milliseconds() + EVERY_MS;
}

void progress_line_enable(void)
{
    next_update = milliseconds() + FIRST_AFTER_MS;
    if (isatty(STDERR_FILENO))
        progress_set_display(display);
}
