#include "inspect/run.h"

#include <pthread.h>
#include <sys/mman.h>

#include "base/output.h"
#include "inspect/baseline.h"

#define SNIFFED_BYTES 4096u

static bool read_baseline(struct run *run, const struct input *input, const char *name)
{
    size_t size = (size_t)min_u64(input->size, SIZE_MAX);
    void *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, input->fd, 0);
    if (text == MAP_FAILED)
        return FAIL_SYSTEM(&run->error, name, "map");
    bool ok = baseline_parse(text, size, name, run->rules, &run->summary, &run->error);
    munmap(text, size);
    return ok;
}

static bool read_input(struct run *run, const struct input *input, const char *name)
{
    char start[SNIFFED_BYTES];
    size_t size = (size_t)min_u64(sizeof start, input->size);
    if (!input_read(input->fd, name, 0, start, size, &run->error))
        return false;
    if (baseline_starts(start, size))
        return read_baseline(run, input, name);
    if (size >= 2 && (memcmp(start, "\xff\xfe", 2) == 0 || memcmp(start, "\xfe\xff", 2) == 0))
        return FAIL(&run->error, name, NO_OFFSET, "is UTF-16 text; save a baseline as UTF-8");
    struct dump *dump = dump_open_input(input, name, run->options->line_bias, &run->error);
    if (!dump)
        return false;
    warnings_merge(&run->warnings, &dump->warnings);
    summary_add_dump(&run->summary, run->rules, dump, &run->warnings);
    dump_close(dump);
    return true;
}

void run_read(struct run *run)
{
    struct input input;
    run->ok = input_open(&input, run->path, run->options->input_flags, &run->error);
    if (!run->ok)
        return;
    run->status = input.status;
    run->ok = read_input(run, &input, input_display_name(run->path));
    input_close(&input);
}

static void *read_in_thread(void *run)
{
    run_read(run);
    return NULL;
}

void run_read_both(struct run *first, struct run *second)
{
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, read_in_thread, first) == 0;
    run_read(second);
    if (started)
        pthread_join(thread, NULL);
    else
        run_read(first);
}

void run_free(struct run *run)
{
    summary_free(&run->summary);
    warnings_free(&run->warnings);
}

bool run_save_baseline(const struct run *run, const char *path, struct error *error)
{
    if (output_would_replace(path, &run->status))
        return FAIL(error, path, NO_OFFSET, "is the input too; name another file");
    struct output output;
    bool ok = output_create(&output, path, output_mode_for(&run->status), error);
    if (ok) {
        baseline_write(&run->summary, run->rules, output_text(&output));
        ok = output_commit(&output, error);
    }
    output_close(&output);
    return ok;
}
