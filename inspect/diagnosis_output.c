/* A diagnosis as text or JSON. */
#include <inttypes.h>

#include "base/text.h"
#include "inspect/diagnosis.h"

/* Free the result. */
static char *remedy_for(const struct process_diagnosis *process, enum cause cause)
{
    const struct runtime *runtime = process->runtime;
    const char *remedy = cause_kinds[cause].remedy;
    if (cause == CAUSE_NO_MARKER) {
        char *advice = runtime_advice(process->all, process->process);
        char *text =
            string_format("%s If it did write a dump, name that with --dump %" PRIu32 "=FILE.",
                          advice, process->pid);
        free(advice);
        return text;
    }
    if ((cause == CAUSE_DUMP_CUT || cause == CAUSE_DUMP_DAMAGED) && runtime->to_end)
        return string_format("%s Then record again.", runtime->to_end);
    if (cause == CAUSE_NEVER_LOGGED && process->is_injected && !process->by_cause[cause].file)
        return string_format("%s A cut dump looks the same once injected: check the original too.",
                             remedy);
    return string_copy(remedy);
}

static void print_cause(const struct process_diagnosis *process, enum cause cause, FILE *out)
{
    const struct unnamed *unnamed = &process->by_cause[cause];
    uint64_t samples = unnamed->samples + unnamed->caller_samples;
    fprintf(out, "  %5.1f%%  %s [%s]\n", percent_of(samples, process->samples),
            cause_kinds[cause].explanation, cause_kinds[cause].name);
    fprintf(out, "          samples: %" PRIu64 " in it and %" PRIu64 " in what it called",
            unnamed->samples, unnamed->caller_samples);
    fprintf(out, ", the first at 0x%" PRIx64 "\n", unnamed->first_address);
    if (unnamed->file) {
        fputs("          file:    ", out);
        text_print_plain(out, unnamed->file);
        putc('\n', out);
    }
    char *remedy = remedy_for(process, cause);
    fprintf(out, "          remedy:  %s\n", remedy);
    free(remedy);
}

void diagnosis_print(const struct diagnosis *diagnosis, FILE *out)
{
    fprintf(out,
            "%" PRIu64 " sample%s, %" PRIu64 " with frames in generated code, %" PRIu64
            " with unnamed ones (%.1f%%).\n",
            diagnosis->samples, plural(diagnosis->samples), diagnosis->generated_samples,
            diagnosis->unnamed_samples, percent_of(diagnosis->unnamed_samples, diagnosis->samples));
    ARRAY_FOR_EACH(process, &diagnosis->processes) {
        fprintf(out, "\nProcess %" PRIu32 " (", process->pid);
        text_print_plain(out, *process->command ? process->command : "no name");
        fprintf(out, "): %" PRIu64 " of its %" PRIu64 " samples (%.1f%%) have unnamed frames\n",
                process->unnamed_samples, process->samples,
                percent_of(process->unnamed_samples, process->samples));
        for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
            if (process_has_cause(process, cause))
                print_cause(process, cause, out);
    }
    putc('\n', out);
}

static void json_cause(const struct process_diagnosis *process, enum cause cause, struct json *json)
{
    const struct unnamed *unnamed = &process->by_cause[cause];
    char *remedy = remedy_for(process, cause);
    json_begin_object(json, NULL);
    json_string(json, "name", cause_kinds[cause].name);
    json_string(json, "severity", severity_name(cause_kinds[cause].severity));
    json_unsigned(json, "samples", unnamed->samples);
    json_unsigned(json, "caller_samples", unnamed->caller_samples);
    json_address(json, "first_address", unnamed->first_address);
    json_string(json, "file", unnamed->file);
    json_string(json, "explanation", cause_kinds[cause].explanation);
    json_string(json, "remedy", remedy);
    json_end_object(json);
    free(remedy);
}

void diagnosis_json(const struct diagnosis *diagnosis, struct json *json)
{
    json_unsigned(json, "samples", diagnosis->samples);
    json_unsigned(json, "generated_samples", diagnosis->generated_samples);
    json_unsigned(json, "unnamed_samples", diagnosis->unnamed_samples);
    json_bool(json, "has_copied_stacks", diagnosis->has_copied_stacks);
    json_begin_array(json, "processes");
    ARRAY_FOR_EACH(process, &diagnosis->processes) {
        json_begin_object(json, NULL);
        json_unsigned(json, "pid", process->pid);
        json_string(json, "command", process->command);
        json_string(json, "runtime", process->runtime->name);
        json_unsigned(json, "samples", process->samples);
        json_unsigned(json, "unnamed_samples", process->unnamed_samples);
        json_real(json, "unnamed_percent", percent_of(process->unnamed_samples, process->samples));
        json_begin_array(json, "causes");
        for (enum cause cause = 0; cause < CAUSE_COUNT; cause++)
            if (process_has_cause(process, cause))
                json_cause(process, cause, json);
        json_end_array(json);
        json_end_object(json);
    }
    json_end_array(json);
}
