#include "analysis/runtimes.h"

#include "base/files/file.h"
#include "base/text.h"

#define V8_TO_END "V8 buffers the dump: handle the signal and exit normally, rather than kill it."

const struct runtime runtimes[] = {
    {.name = "node",
     .spelling = &v8_spelling,
     .way_in = WAY_IN_NODE,
     .commands = {"node", "nodejs"},
     .files = {"node", "nodejs", "libnode"},
     .switches = {{SWITCH_OPTIONS, "NODE_OPTIONS",
                   "--perf-prof --interpreted-frames-native-stack"}},
     .to_log = "Run node with --perf-prof.",
     .to_end = V8_TO_END},
    {.name = "python",
     .spelling = &python_spelling,
     .way_in = WAY_IN_PYTHON,
     .commands = {"python"},
     .files = {"python", "libpython"},
     .switches = {{SWITCH_VALUE, "PYTHON_PERF_JIT_SUPPORT", "1"}},
     .map_switches = {"PYTHONPERFSUPPORT", "-X perf", "-Xperf"},
     /* Its functions are only ever callers, and few builds of it keep frame pointers. */
     .needs_copied_stacks = true,
     .to_log = "Run python with -X perf_jit, or 3.12 with -X perf.",
     .if_silent = "Python logs nothing under -E or -I, while its own JIT is on, or if it was built "
                  "without support for perf.",
     .oldest = {"Python", 3, 12},
     .to_end =
         "CPython buffers the dump: let it exit normally. A fork can repeat part of the buffer."},
    {.name = "dotnet",
     .spelling = &dotnet_spelling,
     .way_in = WAY_IN_DOTNET,
     .commands = {"dotnet"},
     .files = {"dotnet", "libcoreclr"},
     .switches = {{SWITCH_VALUE, "DOTNET_PerfMapEnabled", "2"},
                  {SWITCH_VALUE, "DOTNET_PerfMapStubGranularity", "2"}},
     /* Frame pointers skip the caller of a loop that was optimised while it ran. */
     .needs_copied_stacks = true,
     .not_shown = ".NET does not log what it inlines, so such a method counts as its caller. "
                  "DOTNET_JitNoInline=1 keeps them apart, but slows the program.",
     .to_log = "Set DOTNET_PerfMapEnabled=2 and DOTNET_PerfMapStubGranularity=2.",
     .to_end = "Set DOTNET_PerfMapStubGranularity=2: by default .NET can stop writing at its first "
               "stub."},
    {.name = "erlang",
     .commands = {"erl", "escript", "elixir"},
     .files = {"beam"},
     .switches = {{SWITCH_VALUE, "JITDUMP_OFFER_ERLANG", "1"}},
     .map_switches = {"JPperf"},
     .not_shown = "Erlang runs its built-in functions on another stack, so their time has no "
                  "Erlang caller. A process that waits is on no thread, and has no samples.",
     .to_log = "Run erl with +JPperf true.",
     .if_silent = "Erlang logs only what its JIT compiles, which needs OTP 24 or later."},
    {.name = "julia",
     .spelling = &julia_spelling,
     .commands = {"julia"},
     .files = {"julia", "libjulia"},
     /* What it tells GDB has the inlined calls, which its own dump lacks. */
     .switches = {{SWITCH_VALUE, "ENABLE_GDBLISTENER", "1"},
                  {SWITCH_DUMP_FOLDER, "JITDUMPDIR", NULL}},
     .to_log = "Set ENABLE_JITPROFILING=1."},
    {.name = "java",
     .spelling = &jvm_spelling,
     .way_in = WAY_IN_HOTSPOT,
     .commands = {"java"},
     .files = {"java", "libjvm"},
     .switches = {{SWITCH_JVM_AGENT, "JITDUMP_OFFER_JAVA", "libjitdump-jvm.so"},
                  {SWITCH_DUMP_FOLDER, "JITDUMPDIR", NULL}},
     /* Only an interpreter's frame says which method it runs. */
     .needs_copied_stacks = true,
     .to_log = "Run java under 'jitdump record', or with -agentpath: and libjitdump-jvm.so."},
    {.name = "php",
     .spelling = &php_spelling,
     .commands = {"php"},
     .files = {"php", "libphp"},
     .switches = {{SWITCH_PHP_SETTINGS, "PHP_INI_SCAN_DIR", "php-jitdump.ini"}},
     .map_switches = {"opcache.jit_debug"},
     /* Without frame pointers, its built-in functions would lose their caller. */
     .needs_copied_stacks = true,
     .not_shown = "PHP keeps its calls off the machine's stack, so a function's total leaves out "
                  "the PHP functions that it calls, and its time in the interpreter.",
     .to_log = "Run php with -d opcache.jit_debug=0x20.",
     .if_silent = "PHP logs only what its JIT compiles, and nothing under -n. The JIT needs "
                  "opcache.enable_cli, opcache.jit and opcache.jit_buffer_size."},
    {.name = "ruby",
     .commands = {"ruby"},
     .files = {"ruby", "libruby"},
     .switches = {{SWITCH_VALUE, "JITDUMP_OFFER_RUBY", "1"}},
     .map_switches = {"jit-perf"},
     .has_only_perf_map = true,
     .needs_copied_stacks = true,
     .not_shown = "Ruby keeps its calls off the machine's stack, so a method's total leaves out "
                  "the Ruby methods that it calls, and its time in the interpreter.",
     .to_log = "Run ruby with --yjit-perf, or with --zjit-perf for ZJIT.",
     .if_silent = "Ruby logs only what its JIT compiles. For YJIT, run it with --yjit; for ZJIT, "
                  "with --zjit-perf.",
     .oldest = {"Ruby", 3, 3}},
    {.name = "mono",
     .commands = {"mono"},
     .files = {"mono", "libmonosgen"},
     .has_only_perf_map = true,
     .switches = {{SWITCH_OPTIONS, "MONO_ENV_OPTIONS", "--jitmap"},
                  {SWITCH_LIST, "MONO_DEBUG", "disable_omit_fp"}},
     .map_switches = {"--jitmap"},
     .needs_copied_stacks = true,
     .not_shown = "Mono does not log what it inlines, so such a method counts as its caller.",
     .to_log = "Run mono with --jitmap.",
     .if_silent = "A program that embeds Mono must pass it --jitmap itself."},
    {.name = "luajit",
     .commands = {"luajit"},
     .files = {"luajit", "libluajit"},
     .switches = {{SWITCH_HELPER, "JITDUMP_OFFER_LUAJIT", "libjitdump-luajit.so"},
                  {SWITCH_DUMP_FOLDER, "JITDUMPDIR", NULL}},
     .not_shown = "LuaJIT keeps its calls off the machine's stack, and names only traces, "
                  "so its functions have no totals.",
     .to_log = "Run luajit under 'jitdump record'.",
     .if_silent = "LuaJIT logs only its traces, and none under -E, -jv or -jdump. A program that "
                  "embeds it must run package.loadlib(os.getenv('JITDUMP_OFFER_LUAJIT'), "
                  "'jitdump_attach')()."},
    {.name = "onednn",
     .files = {"libdnnl"},
     /* Every version reads this name, and the user's ONEDNN_JIT_PROFILE overrides it. */
     .switches = {{SWITCH_VALUE, "DNNL_JIT_PROFILE", "4"},
                  {SWITCH_DUMP_FOLDER, "JITDUMPDIR", NULL}},
     .to_log = "Set ONEDNN_JIT_PROFILE=4."},
    {.name = "jitwriter",
     .way_in = WAY_IN_JITWRITER,
     .switches = {{SWITCH_VALUE, "JITWRITER_ENABLE", "1"},
                  {SWITCH_DUMP_FOLDER, "JITDUMPDIR", NULL}}},
    {.name = "deno",
     .spelling = &v8_spelling,
     .files = {"deno"},
     .needs_copied_stacks = true,
     .switches = {{SWITCH_LIST, "DENO_V8_FLAGS", "--perf-prof,--interpreted-frames-native-stack"}},
     .starts_others = true,
     .to_log = "Run deno with --v8-flags=--perf-prof.",
     .if_silent = "This Deno ignores DENO_V8_FLAGS. Run it, or compile the program, with "
                  "--v8-flags=--perf-prof.",
     .to_end = V8_TO_END},
    {.name = "bun",
     .spelling = &jsc_spelling,
     .files = {"bun", "bunx"},
     .switches = {{SWITCH_VALUE, "JITDUMP_OFFER_BUN", "1"}},
     .starts_others = true,
     .not_shown = "Bun names neither what it inlines, which counts as its caller, nor the "
                  "functions that its interpreter runs, which count as [bun].",
     .to_log = "Set BUN_JSC_useJITDump=1.",
     .if_silent = "Bun logs only if it knows BUN_JSC_useJITDump, as 1.3.11 does, and "
                  "BUN_JSC_jitDumpDirectory is not set."},
    {.name = "qemu",
     .files = {"qemu"},
     .switches = {{SWITCH_VALUE, "QEMU_JITDUMP", "by-record"}},
     .starts_others = true,
     .to_log = "Run QEMU, 8.0 or later, with -jitdump.",
     .if_silent = "QEMU before 8.0 cannot log its code. Later ones need -jitdump in system mode, "
                  "and QEMU_JITDUMP=1 where the kernel starts them."},
    {.name = "postgres",
     .files = {"postgres"},
     .to_log = "Start postgres with -c jit_profiling_support=on."},
    {.name = "chromium",
     .spelling = &v8_spelling,
     .files = {"chrome", "chromium"},
     .to_log = "Run it with --no-sandbox --js-flags=--perf-prof.",
     .to_end = "Chromium ends its renderers before V8 flushes their dumps: add --single-process."},
    {.name = "llvm",
     .files = {"lli"},
     .needs_copied_stacks = true,
     .to_log = "Run lli under 'jitdump record', or with --jit-kind=mcjit."},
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
            if (!text_starts_with(name, *command))
                continue;
            const char *version = name + strlen(*command);
            if (!version[strspn(version, "0123456789.")])
                return &runtimes[i];
        }
    }
    return NULL;
}

static bool is_file_of(const struct runtime *runtime, const char *name)
{
    for (const char *const *file = runtime->files; *file; file++)
        if (text_starts_with(name, *file) && strchr("0123456789.- ", name[strlen(*file)]))
            return true;
    return false;
}

const struct runtime *runtime_of_file_name(const char *name)
{
    for (size_t i = 0; i < runtime_count; i++)
        if (is_file_of(&runtimes[i], name))
            return &runtimes[i];
    return NULL;
}

uint32_t runtimes_present(const struct processes *processes)
{
    uint32_t present = 0;
    ARRAY_FOR_EACH(file, &processes->files.list) {
        const struct runtime *runtime =
            file->kind == MEMORY_FILE ? runtime_of_file_name(path_base(file->path)) : NULL;
        present |= runtime ? 1u << (runtime - runtimes) : 0;
    }
    return present;
}

static const char *mapped_name(const struct processes *processes, const struct process *process,
                               size_t index)
{
    const struct mapping *mapping = &processes->mappings.items[process->first_mapping + index];
    return path_base(mapping_file(processes, mapping)->path);
}

const struct runtime *runtime_of_process(const struct processes *processes,
                                         const struct process *process)
{
    const struct runtime *runtime = runtime_of_file_name(process->command);
    for (size_t i = 0; !runtime && i < process->mapping_count; i++)
        runtime = runtime_of_file_name(mapped_name(processes, process, i));
    return runtime ? runtime : &unknown;
}

char *runtime_too_old(const struct processes *processes, const struct process *process)
{
    const struct runtime *runtime = runtime_of_process(processes, process);
    for (size_t i = 0; runtime->oldest.title && i < process->mapping_count; i++) {
        const char *name = mapped_name(processes, process, i);
        char *rest;
        unsigned long major = strtoul(name + strcspn(name, "0123456789"), &rest, 10);
        if (!is_file_of(runtime, name) || rest[0] != '.' || !strspn(rest + 1, "0123456789"))
            continue;
        unsigned long minor = strtoul(rest + 1, NULL, 10);
        if (major < runtime->oldest.major ||
            (major == runtime->oldest.major && minor < runtime->oldest.minor))
            return string_format("%s %lu.%lu cannot log its functions; %u.%u can.",
                                 runtime->oldest.title, major, minor, runtime->oldest.major,
                                 runtime->oldest.minor);
    }
    return NULL;
}

bool ran_with_collector(const struct processes *processes, const struct process *process)
{
    for (size_t i = 0; i < process->mapping_count; i++)
        if (text_starts_with(mapped_name(processes, process, i), "libjitdump-collector."))
            return true;
    return false;
}

const struct process *runtime_holder(const struct processes *processes,
                                     const struct process *process)
{
    while (process->parent != NO_INDEX && !runtime_of_process(processes, process)->name)
        process = &processes->list.items[process->parent];
    return process;
}

char *runtime_advice(const struct processes *processes, const struct process *process)
{
    process = runtime_holder(processes, process);
    const struct runtime *runtime = runtime_of_process(processes, process);
    while (process->parent != NO_INDEX &&
           runtime_of_process(processes, &processes->list.items[process->parent]) == runtime)
        process = &processes->list.items[process->parent];
    char *too_old = runtime_too_old(processes, process);
    if (too_old)
        return too_old;
    if (!runtime->switches[0].variable || !ran_with_collector(processes, process))
        return string_copy(runtime->to_log);
    if (runtime->if_silent)
        return string_copy(runtime->if_silent);
    return string_format("The command may have changed %s, or --runtime left %s out.",
                         runtime->switches[0].variable, runtime->name);
}
