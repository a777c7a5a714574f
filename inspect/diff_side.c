#include "inspect/diff_side.h"

#include <sys/mman.h>

#include "base/files/output.h"
#include "base/parallel.h"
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
    struct dump *dump = dump_open_input(input, name, side->options, &side->error);
    if (!dump)
        return false;
    warnings_merge(&side->warnings, &dump->warnings);
    *ARRAY_PUSH(&side->run.list) = (struct run_dump){.dump = dump};
    return true;
}

static bool read_folder(struct diff_side *side)
{
    bool ok = run_dumps_open(&side->run, side->path, side->options, &side->warnings, &side->error);
    ARRAY_FOR_EACH(one, &side->run.list)
        *ARRAY_PUSH(&side->inputs) = one->dump->status;
    return ok;
}

/* A side keeps its own error, so that the one reported does not depend on which failed first. */
static bool read_side(void *sides, size_t worker, size_t number, struct error *unused)
{
    (void)worker;
    (void)unused;
    struct diff_side *side = (struct diff_side *)sides + number;
    struct input input;
    if (is_folder(side->path)) {
        side->ok = read_folder(side);
    } else if (input_open(&input, side->path, side->options->input_flags, &side->error)) {
        *ARRAY_PUSH(&side->inputs) = input.status;
        side->ok = read_input(side, &input, input_display_name(side->path));
        input_close(&input);
    }
    return true;
}

struct adding {
    struct diff_side *sides;
    enum counting counting;
};

static bool add_up_side(void *context, size_t worker, size_t number, struct error *unused)
{
    (void)worker;
    (void)unused;
    const struct adding *adding = context;
    struct diff_side *side = &adding->sides[number];
    summary_add_run(&side->summary, side->rules, &side->run, adding->counting, &side->warnings);
    run_dumps_close(&side->run);
    return true;
}

/* Dumps are counted as the baseline beside them was, or the difference would pass for a change. */
bool diff_sides_read(struct diff_side *sides, size_t count, struct error *error)
{
    struct adding adding = {sides, MERGE_REPEATS};
    parallel_run(read_side, sides, count, error);
    for (size_t i = 0; i < count; i++) {
        if (!sides[i].ok) {
            *error = sides[i].error;
            return false;
        }
        if (sides[i].summary.inlining_unknown)
            adding.counting = AS_IN_VERSION_1;
    }
    return parallel_run(add_up_side, &adding, count, error);
}

void diff_side_free(struct diff_side *side)
{
    run_dumps_close(&side->run);
    free(side->inputs.items);
    summary_free(&side->summary);
    warnings_free(&side->warnings);
}

bool diff_side_save_baseline(const struct diff_side *side, const char *path, struct error *error)
{
    mode_t mode = ALLPERMS;
    ARRAY_FOR_EACH(input, &side->inputs) {
        if (output_would_replace(path, input))
            return FAIL(error, path, NO_OFFSET, "is the input too; name another file");
        mode &= output_mode_for(input);
    }
    struct output output;
    bool ok = output_create(&output, path, mode, error);
    if (ok) {
        baseline_write(&side->summary, side->rules, output_text(&output));
        ok = output_commit(&output, error);
    }
    output_close(&output);
    return ok;
}
