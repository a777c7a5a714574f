/* The options of the commands that make a profile: which samples, and how to name them. */
#ifndef CLI_PROFILE_OPTIONS_H
#define CLI_PROFILE_OPTIONS_H

#include "cli/shared_options.h"
#include "report/report.h"

enum {
    KEY_STATE = FIRST_OWN_KEY,
    KEY_TIME,
    KEY_JIT_ONLY,
    KEY_NO_INLINE,
    KEY_NO_DEMANGLE,
    KEY_SYMFS,
    KEY_DEBUG_DIR,
    KEY_KALLSYMS,
    FIRST_VIEW_KEY, /* where such a command's own keys begin */
};

/* clang-format off */
#define RECORDING_OPTION \
    {'i', "input", "FILE", "the recording, or - (the newer of perf.jit.data and perf.data)"}

#define PROFILE_OPTIONS \
    {'e', "event", "EVENT", "the event to report (the first with samples)"}, \
    {'p', "process", "PID|NAME", "only this process; may be repeated"}, \
    {'t', "thread", "TID|NAME", "only this thread; may be repeated"}, \
    {KEY_STATE, "state", "NAME", "only this VM state; may be repeated"}, \
    {KEY_TIME, "time", "FROM,TO", "only these seconds from the first sample; either may be empty"}, \
    {KEY_JIT_ONLY, "jit-only", NULL, "only your own functions, each with the builtins\nand native code that it calls"}, \
    {KEY_NO_INLINE, "no-inline", NULL, "count inlined calls as the function that holds them"}, \
    {KEY_NO_DEMANGLE, "no-demangle", NULL, "leave C++ and Rust names mangled"}, \
    {KEY_SYMFS, "symfs", "DIR", "look for recorded files under this root first"}, \
    {KEY_DEBUG_DIR, "debug-dir", "DIR", "look for debug files here first; may be repeated"}, \
    {KEY_KALLSYMS, "kallsyms", "FILE", "a copy of the recorded kernel's /proc/kallsyms"}, \
    INPUT_OPTIONS
/* clang-format on */

struct report_options profile_options_defaults(void);
/* False if the key is in neither list above. */
bool profile_options_take(struct report_options *options, const struct arguments *arguments,
                          int key);
void profile_options_free(struct report_options *options);

#endif
