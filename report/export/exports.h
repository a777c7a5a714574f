/* A profile in the forms that other programs read. The caller checks the stream for errors. */
#ifndef REPORT_EXPORT_EXPORTS_H
#define REPORT_EXPORT_EXPORTS_H

#include <stdio.h>

#include "report/profile.h"

/* Each export reads the fields that concern it. */
struct export_style {
    enum grouping grouping;
    bool counts_period;                 /* rather than samples */
    bool marks_kinds;                   /* with _[j], _[i] and _[k] */
    const struct source_shelf *sources; /* NULL, unless it is to hold source text */
};

/* One line for each stack: "process;outer;inner COUNT". */
void export_folded(const struct profile *profile, const struct export_style *style, FILE *out);
/* pprof's profile.proto, compressed with gzip. */
void export_pprof(const struct profile *profile, const struct export_style *style, FILE *out);
/* JSON, in the Firefox Profiler's own format. It needs samples and compilations. */
void export_firefox(const struct profile *profile, const struct export_style *style, FILE *out);
/* One HTML page that needs no other file. */
void export_flamegraph(const struct profile *profile, const struct export_style *style, FILE *out);

#endif
