#include "analysis/runtimes.h"

#include "base/files/file.h"
#include "base/text.h"

#define V8_TO_END "V8 buffers the dump: handle the signal and exit normally, rather than kill it."

const struct runtime runtimes[] = {
    {.name = "node",
     .commands = {"node", "nodejs"},
     .files = {"node", "nodejs", "libnode"},
     .switches = {{SWITCH_OPTIONS, "NODE_OPTIONS",
                   "--perf-prof --interpreted-frames-native-stack"}},
     .to_log = "Run node with --perf-prof.",
     .to_end = V8_TO_END},
    {.name = "python",
     .commands = {"python"},
     .files = {"python", "libpython"},
     .switches = {{SWITCH_VALUE, "PYTHON_PERF_JIT_SUPPORT", "1"}},
     /* Its functions are only ever callers, and few builds of it keep frame pointers. */
     .needs_copied_stacks = true,
     .to_log = "Run python, 3.13 or later, with -X perf_jit.",
     .to_end =
         "CPython buffers the dump: let it exit normally. A fork can repeat part of the buffer."},
    {.name = "dotnet",
     .commands = {"dotnet"},
     .files = {"dotnet", "libcoreclr"},
     .switches = {{SWITCH_VALUE, "DOTNET_PerfMapEnabled", "2"},
                  {SWITCH_VALUE, "DOTNET_PerfMapStubGranularity", "2"}},
     .to_log = "Set DOTNET_PerfMapEnabled=2 and DOTNET_PerfMapStubGranularity=2.",
     .to_end = "Set DOTNET_PerfMapStubGranularity=2: by default .NET can stop writing at its first "
               "stub."},
    {.name = "erlang",
     .commands = {"erl", "escript", "elixir"},
     .files = {"beam"},
     .switches = {{SWITCH_OPTIONS, "ERL_AFLAGS", "+JPperf true"}},
     .to_log = "Run erl with +JPperf true."},
    {.name = "julia",
     .commands = {"julia"},
     .files = {"julia", "libjulia"},
     .switches = {{SWITCH_VALUE, "ENABLE_JITPROFILING", "1"},
                  {SWITCH_DUMP_FOLDER, "JITDUMPDIR", NULL}},
     .to_log = "Set ENABLE_JITPROFILING=1."},
    {.name = "java",
     .commands = {"java"},
     .files = {"java", "libjvm"},
     .switches = {{SWITCH_JVM_AGENT, "JAVA_TOOL_OPTIONS", "libjitdump-jvm.so"},
                  {SWITCH_DUMP_FOLDER, "JITDUMPDIR", NULL}},
     .to_log = "Run java under 'jitdump record', or with -agentpath: and libjitdump-jvm.so."},
    {.name = "php",
     .commands = {"php"},
     .files = {"php", "libphp"},
     .switches = {{SWITCH_PHP_SETTINGS, "PHP_INI_SCAN_DIR", "php-jitdump.ini"}},
     .to_log = "Run php with -d opcache.jit_debug=0x20."},
    {.name = "jitwriter",
     .switches = {{SWITCH_VALUE, "JITWRITER_ENABLE", "1"},
                  {SWITCH_DUMP_FOLDER, "JITDUMPDIR", NULL}}},
    {.name = "deno",
     .files = {"deno"},
     .to_log = "Run deno with --v8-flags=--perf-prof.",
     .to_end = V8_TO_END},
    {.name = "chromium",
     .files = {"chrome", "chromium"},
     .to_log = "Run it with --no-sandbox --js-flags=--perf-prof.",
     .to_end = "Chromium ends its renderers before V8 flushes their dumps: add --single-process."},
    {.name = "llvm", .files = {"lli"}, .to_log = "Run lli with --jit-kind=mcjit."},
    {.name = "wasmtime", .files = {"wasmtime"}, .to_log = "Run wasmtime with --profile=jitdump."},
};

const size_t runtime_count = LENGTH_OF(runtimes);
_Static_assert(LENGTH_OF(runtimes) <= MOST_RUNTIMES, "a set of runtimes needs a wider word");

static const struct runtime unknown = {
    .to_log = "Switch on the runtime's jitdump output, or have it log its code with libjitwriter.",
};

const struct runtime *runtime_of_command(const char *path)
{
    const char *name = path_base(path);
    for (size_t i = 0; i < runtime_count; i++) {
        for (const char *const *command = runtimes[i].commands; *command; command++) {
            const char *version = text_starts_with(name, *command) ? name + strlen(*command) : NULL;
            if (version && !version[strspn(version, "0123456789.")])
                return &runtimes[i];
        }
    }
    return NULL;
}

static const struct runtime *runtime_of_file(const char *name)
{
    for (size_t i = 0; i < runtime_count; i++)
        for (const char *const *file = runtimes[i].files; *file; file++)
            if (text_starts_with(name, *file) && strchr("0123456789.- ", name[strlen(*file)]))
                return &runtimes[i];
    return NULL;
}

const struct runtime *runtime_of_process(const struct processes *processes,
                                         const struct process *process)
{
    const struct runtime *runtime = runtime_of_file(process->command);
    for (size_t i = 0; !runtime && i < process->mapping_count; i++) {
        const struct mapping *mapping = &processes->mappings.items[process->first_mapping + i];
        runtime = runtime_of_file(path_base(mapping_file(processes, mapping)->path));
    }
    return runtime ? runtime : &unknown;
}
