/*
 * An agent that loads $AGENT, and makes HotSpot look to it like another JVM: one with no source
 * files or lines, and with a `compile_info` of its own.
 */
#include <dlfcn.h>
#include <jvmti.h>
#include <stdlib.h>
#include <string.h>

static JavaVM *real_vm;
static const struct jvmtiInterface_1_ *real;
static jvmtiEventCompiledMethodLoad agents_callback;

static jvmtiError JNICALL add_capabilities(jvmtiEnv *jvmti, const jvmtiCapabilities *wanted)
{
    if (wanted->can_get_line_numbers || wanted->can_get_source_file_name)
        return JVMTI_ERROR_NOT_AVAILABLE;
    return real->AddCapabilities(jvmti, wanted);
}

static jvmtiError JNICALL get_property(jvmtiEnv *jvmti, const char *property, char **value)
{
    jvmtiError error = real->GetSystemProperty(jvmti, property, value);
    if (!error && strcmp(property, "java.vm.name") == 0)
        memset(*value, 'x', strlen(*value));
    return error;
}

static void JNICALL on_compiled_method(jvmtiEnv *jvmti, jmethodID method, jint size,
                                       const void *code, jint map_length,
                                       const jvmtiAddrLocationMap *map, const void *compile_info)
{
    (void)compile_info;
    agents_callback(jvmti, method, size, code, map_length, map, "nothing that HotSpot would pass");
}

static jvmtiError JNICALL set_callbacks(jvmtiEnv *jvmti, const jvmtiEventCallbacks *wanted,
                                        jint size)
{
    jvmtiEventCallbacks callbacks = *wanted;
    agents_callback = wanted->CompiledMethodLoad;
    callbacks.CompiledMethodLoad = on_compiled_method;
    return real->SetEventCallbacks(jvmti, &callbacks, size);
}

static jint JNICALL get_environment(JavaVM *vm, void **environment, jint version)
{
    static struct jvmtiInterface_1_ functions;
    (void)vm;
    jint status = (*real_vm)->GetEnv(real_vm, environment, version);
    jvmtiEnv *jvmti = *environment;
    real = *jvmti;
    functions = *real;
    functions.AddCapabilities = add_capabilities;
    functions.GetSystemProperty = get_property;
    functions.SetEventCallbacks = set_callbacks;
    *jvmti = &functions;
    return status;
}

JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    static const struct JNIInvokeInterface_ functions = {.GetEnv = get_environment};
    static JavaVM other_vm = &functions;
    real_vm = vm;
    jint (*on_load)(JavaVM *, char *, void *) =
        dlsym(dlopen(getenv("AGENT"), RTLD_NOW), "Agent_OnLoad");
    return on_load(&other_vm, options, reserved);
}
