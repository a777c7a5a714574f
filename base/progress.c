#include "base/progress.h"

#include <pthread.h>

#include "base/number.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static progress_display *show;
static const char *current_stage;
static uint64_t stage_total;
static uint64_t stage_done;

void progress_set_display(progress_display *display)
{
    show = display;
}

void progress_begin(const char *stage, uint64_t total)
{
    pthread_mutex_lock(&lock);
    current_stage = stage;
    stage_total = total;
    stage_done = 0;
    pthread_mutex_unlock(&lock);
}

void progress_advance(uint64_t amount)
{
    if (!show || !current_stage)
        return;
    pthread_mutex_lock(&lock);
    stage_done = min_u64(stage_done + amount, stage_total);
    show(current_stage, (unsigned)percent_of(stage_done, stage_total));
    pthread_mutex_unlock(&lock);
}

void progress_aside(const char *work, uint64_t done, uint64_t total)
{
    if (!show)
        return;
    pthread_mutex_lock(&lock);
    if (stage_done == stage_total)
        show(work, (unsigned)percent_of(done, total));
    pthread_mutex_unlock(&lock);
}

void progress_end(void)
{
    current_stage = NULL;
    if (show)
        show(NULL, 0);
}
