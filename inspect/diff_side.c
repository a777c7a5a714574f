#include "inspect/diff_side.h"

#include <pthread.h>
#include <sys/mman.h>

#include "base/output.h"
#include "inspect/baseline.h"

#define SNIFFED_BYTES 4096u

static bool read_baseline(struct diff_side *side, const struct input *input, const char *name)
{
    size_t size = (size_t)min_u64(input->size, SIZE_MAX);
    void *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, input->fd, 0);
    if (text == MAP_FAILED)
        return FAIL_SYSTEM(&side->error, name, "map");
    bool ok = baseline_parse(text, size, name, side->rules, &side->summary, &side->error);
    munmap(text, size);
    return ok;
}

static bool read_input(struct diff_side *side, const struct input *input, const char *name)
{
    char start[SNIFFED_BYTES];
    size_t size = (size_t)min_u64(sizeof start, input->size);
    if (!input_read(input->fd, name, 0, start, size, &side->error))
        return false;
    if (baseline_starts(start, size))
        return read_baseline(side, input, name);
    if (size >= 2 && (memcmp(start, "\xff\xfe", 2) == 0 || memcmp(start, "\xfe\xff", 2) == 0))
        return FAIL(&side->error, name, NO_OFFSET, "is UTF-16 text; save a baseline as UTF-8");
    struct dump *dump = dump_open_input(input, name, side->options->line_bias, &side->error);
    if (!dump)
        return false;
    warnings_merge(&side->warnings, &dump->warnings);
    summary_add_dump(&side->summary, side->rules, dump, &side->warnings);
    dump_close(dump);
    return true;
}

void diff_side_read(struct diff_side *side)
{
    struct input input;
    side->ok = input_open(&input, side->path, side->options->input_flags, &side->error);
    if (!side->ok)
        return;
    side->status = input.status;
    side->ok = read_input(side, &input, input_display_name(side->path));
    input_close(&input);
}

static void *read_in_thread(void *side)
{
    diff_side_read(side);
    return NULL;
}

void diff_side_read_both(struct diff_side *first, struct diff_side *second)
{
    pthread_t thread;
    bool started = pthread_create(&thread, NULL, read_in_thread, first) == 0;
    diff_side_read(second);
    if (started)
        pthread_join(thread, NULL);
    else
        diff_side_read(first);
}

void diff_side_free(struct diff_side *side)
{
    summary_free(&side->summary);
    warnings_free(&side->warnings);
}

bool diff_side_save_baseline(const struct diff_side *side, const char *path, struct error *error)
{
    if (output_would_replace(path, &side->status))
        return FAIL(error, path, NO_OFFSET, "is the input too; name another file");
    struct output output;
    bool ok = output_create(&output, path, output_mode_for(&side->status), error);
    if (ok) {
        baseline_write(&side->summary, side->rules, output_text(&output));
        ok = output_commit(&output, error);
    }
    output_close(&output);
    return ok;
}
