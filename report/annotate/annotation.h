/* One function's samples, together with its source text and its instructions. */
#ifndef REPORT_ANNOTATE_ANNOTATION_H
#define REPORT_ANNOTATE_ANNOTATION_H

#include "base/json.h"
#include "report/annotate/assembly.h"
#include "report/source_files.h"

struct annotated_file {
    uint32_t name;
    char *path; /* where it was found; else its name */
    struct source_file text;
    char *lack;                     /* why there is no text, or NULL */
    const struct line_tally *lines; /* none if the function only starts here */
    size_t line_count;
    struct weight weight; /* the sum of its lines' */
};

struct annotation {
    const struct profile *profile;
    struct tally tally;
    ARRAY(struct annotated_file) files; /* the costliest first */
    bool has_assembly;
    ARRAY(struct assembly) assemblies;
};

/* Without a disassembler, it has no assembly. The report must outlive it. */
void annotation_make(struct annotation *annotation, const struct report *report,
                     const struct candidates *candidates, const struct words *source_folders,
                     struct disassembler *disassembler);
void annotation_free(struct annotation *annotation);

#define USUAL_CONTEXT SIZE_MAX

/* `context` is how many lines and instructions to show around those with samples. */
void annotation_print(const struct annotation *annotation, size_t context, bool uses_colour);
/* Its fields, within an object. */
void annotation_json(const struct annotation *annotation, struct json *json);

#endif
