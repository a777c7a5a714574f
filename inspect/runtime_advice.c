#include "inspect/runtime_advice.h"

#include "base/files/file.h"
#include "base/text.h"

#define V8_TO_END "V8 buffers the dump: handle the signal and exit normally, rather than kill it."

static const struct {
    const char *files[3]; /* its program and libraries, without a version or an ending */
    struct runtime_advice advice;
} runtimes[] = {
    {{"node", "nodejs", "libnode"}, {"node", "Run node with --perf-prof.", V8_TO_END}},
    {{"deno"}, {"deno", "Run deno with --v8-flags=--perf-prof.", V8_TO_END}},
    {{"chrome", "chromium"},
     {"chromium", "Run it with --no-sandbox --js-flags=--perf-prof.",
      "Chromium ends its renderers before V8 flushes their dumps: add --single-process."}},
    {{"python", "libpython"},
     {"python", "Run python, 3.13 or later, with -X perf_jit.",
      "CPython buffers the dump: let it exit normally. A fork can repeat part of the buffer."}},
    {{"dotnet", "libcoreclr"},
     {"dotnet", "Set DOTNET_PerfMapEnabled=2 and DOTNET_PerfMapStubGranularity=2.",
      "Set DOTNET_PerfMapStubGranularity=2: by default .NET can stop writing at its first stub."}},
    {{"java", "libjvm"},
     {"java", "Run java under 'jitdump record', or with -agentpath: and libjitdump-jvm.so.", NULL}},
    {{"beam"}, {"erlang", "Run erl with +JPperf true.", NULL}},
    {{"php", "libphp"}, {"php", "Run php with -d opcache.jit_debug=0x20.", NULL}},
    {{"julia", "libjulia"}, {"julia", "Set ENABLE_JITPROFILING=1.", NULL}},
    {{"lli"}, {"llvm", "Run lli with --jit-kind=mcjit.", NULL}},
    {{"wasmtime"}, {"wasmtime", "Run wasmtime with --profile=jitdump.", NULL}},
};

static const struct runtime_advice unknown = {
    .to_log = "Switch on the runtime's jitdump output, or have it log its code with libjitwriter.",
};

static const struct runtime_advice *advice_for_file(const char *name)
{
    for (size_t i = 0; i < LENGTH_OF(runtimes); i++)
        for (size_t j = 0; j < LENGTH_OF(runtimes[i].files) && runtimes[i].files[j]; j++)
            if (text_starts_with(name, runtimes[i].files[j]) &&
                strchr("0123456789.- ", name[strlen(runtimes[i].files[j])]))
                return &runtimes[i].advice;
    return NULL;
}

const struct runtime_advice *runtime_advice_for(const struct processes *processes,
                                                const struct process *process)
{
    const struct runtime_advice *advice = advice_for_file(process->command);
    for (size_t i = 0; !advice && i < process->mapping_count; i++) {
        const struct mapping *mapping = &processes->mappings.items[process->first_mapping + i];
        advice = advice_for_file(path_base(mapping_file(processes, mapping)->path));
    }
    return advice ? advice : &unknown;
}
