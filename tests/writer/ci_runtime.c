/* A runtime for the CI job in docs/ci.md. $BEHAVIOUR says how it departs from its baseline. */
#include <stdbool.h>

#include "tests/writer/host.h"

static jitwriter *writer;

static bool behaves(const char *behaviour)
{
    const char *chosen = getenv("BEHAVIOUR");
    return chosen && strcmp(chosen, behaviour) == 0;
}

static void log_code(unsigned thread)
{
    static const char code[200];
    static const struct jitwriter_line line = {0, 1, 0, "workload.js"};
    static const struct jitwriter_inline_site site = {0, 1, "workload.js", "callee"};
    static const struct jitwriter_inline_range range = {0, 1, 1};
    (void)thread;
    bool inlines = !behaves("loses-inlining");
    CHECK_OK(
        jitwriter_add_function(writer,
                               FUNCTION("main", code, behaves("grows") ? 200 : 100, .lines = &line,
                                        .line_count = !behaves("loses-lines"),
                                        .inline_sites = &site, .inline_site_count = inlines,
                                        .inline_ranges = &range, .inline_range_count = inlines),
                               NULL));
}

int main(void)
{
    if (behaves("makes-no-dump"))
        return 0;
    writer = open_writer(NULL);
    if (!behaves("logs-nothing"))
        log_code(0);
    if (behaves("logs-again"))
        log_code(0);
    if (behaves("logs-again-on-a-thread")) {
        start_threads(log_code, 1);
        join_threads();
    }
    return jitwriter_close(writer) != 0;
}
