/* Keeps the sampler's threads out of the count by which a runtime judges whether fork() is safe. */
#ifndef LIBJITSAMPLER_PRELOAD_THREAD_COUNT_H
#define LIBJITSAMPLER_PRELOAD_THREAD_COUNT_H

/* In the parent. */
void thread_count_note_fork(void);

#endif
