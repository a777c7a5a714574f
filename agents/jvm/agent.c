/*
 * A JVMTI agent that logs the JVM's generated code with libjitwriter.
 * docs/reference/java.md is its manual.
 *
 * It never stops the JVM. It has no caller to return an error to, so with the option "verbose" it
 * reports its first failure, and only that, on standard error.
 */
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agents/jvm/compiled.h"
#include "agents/jvm/hotspot_frames.h"
#include "agents/jvm/interpreted.h"
#include "agents/jvm/lease.h"
#include "agents/jvm/logged.h"
#include "agents/jvm/names.h"
#include "agents/jvm/options.h"
#include "agents/jvm/sized_frames.h"
#include "agents/jvm/virtual_threads.h"
#include "agents/jvm/vm_structs.h"
#include "jitdump/layout.h"

/* Events go on arriving while the JVM shuts down, so closing the writer needs a lock. */
static pthread_mutex_t writer_lock = PTHREAD_MUTEX_INITIALIZER;
static jitwriter *writer;

/*
 * HotSpot tells of code from a background thread, when the code may have run for a while. So it is
 * logged as of this much earlier, but never before the last unload: the memory may be the same.
 */
#define BACKDATING_NANOSECONDS UINT64_C(100000000)
static uint64_t earliest_time; /* under the writer's lock */

static atomic_bool may_complain;
/* Set before the first event: */
static jvmtiEnv *own_jvmti; /* kept from one lease to the next */
static bool is_hotspot;
static bool serves_unwinder;  /* the option "stacks", where we know the JVM's frames */
static bool has_sized_frames; /* and no frame pointers */
static bool knows_interpreter;
static uint64_t start_time;
static atomic_bool lists_older_code;

static void complain(const char *consequence, const char *cause)
{
    if (atomic_exchange(&may_complain, false))
        fprintf(stderr, "jitdump agent: %s: %s\n", consequence, cause);
}

static bool give_up(const char *cause)
{
    complain("Java code will have no names", cause);
    return false;
}

/* That news is as late, and other code may be running there already. */
static void log_unloading(struct receipt receipt)
{
    pthread_mutex_lock(&writer_lock);
    uint64_t now = earliest_time = jitwriter_now(writer);
    bool is_old = now > receipt.time + BACKDATING_NANOSECONDS;
    jitwriter_remove_since(writer, receipt.id,
                           is_old ? now - BACKDATING_NANOSECONDS : receipt.time);
    pthread_mutex_unlock(&writer_lock);
}

static uint64_t current_time(void)
{
    pthread_mutex_lock(&writer_lock);
    uint64_t now = jitwriter_now(writer);
    pthread_mutex_unlock(&writer_lock);
    return now;
}

static void log_stand_in(const struct jitwriter_function *function)
{
    pthread_mutex_lock(&writer_lock);
    if (jitwriter_add_function(writer, function, NULL) < 0)
        complain("some interpreted methods will have no name", jitwriter_error());
    pthread_mutex_unlock(&writer_lock);
}

/* This and its callers return the function's id. */
static uint64_t log_function(struct jitwriter_function *function)
{
    uint64_t id;
    pthread_mutex_lock(&writer_lock);
    uint64_t now = jitwriter_now(writer);
    if (now > earliest_time + BACKDATING_NANOSECONDS)
        earliest_time = now - BACKDATING_NANOSECONDS;
    function->timestamp = earliest_time;
    if (jitwriter_add_function(writer, function, &id) < 0)
        complain("some Java code will have no name", jitwriter_error());
    pthread_mutex_unlock(&writer_lock);
    return id;
}

static bool open_writer(const char *directory)
{
    char *standard = directory ? standard_copy(directory) : NULL;
    struct jitwriter_options options = {.struct_size = sizeof options,
                                        .directory = standard ? standard : directory};
    if (serves_unwinder) /* a write for each stand-in would slow the loading of classes */
        options.mode = JITWRITER_MODE_MAPPED;
    pthread_mutex_lock(&writer_lock);
    bool is_open = jitwriter_open(&writer, &options) == 0;
    start_time = earliest_time = jitwriter_now(writer);
    pthread_mutex_unlock(&writer_lock);
    free(standard);
    return is_open || give_up(jitwriter_error());
}

static bool is_logging(void)
{
    return current_time() != 0;
}

static void close_writer(void)
{
    pthread_mutex_lock(&writer_lock);
    jitwriter_close(writer);
    writer = NULL;
    pthread_mutex_unlock(&writer_lock);
}

/* Logs it with the unwinding data of the part of the map where it lies. */
static uint64_t log_mapped(struct jitwriter_function *function, const struct frame_map *map)
{
    size_t from = (size_t)((const uint8_t *)function->code - map->code);
    void *rules = frame_map_encode(map, from, from + function->size, &function->eh_frame_size);
    function->eh_frame = rules;
    uint64_t id = log_function(function);
    free(rules);
    return id;
}

/* In parts, of which only those that run in a method's frame have no unwinding data. */
static void log_interpreter(const struct jitwriter_function *whole, const struct frame_map *map)
{
    for (size_t from = 0, to = 0; from < map->size; from = to) {
        bool is_in_frame = map->states[from] == FRAME_OWN;
        while (to < map->size && (map->states[to] == FRAME_OWN) == is_in_frame)
            to++;
        struct jitwriter_function part = *whole;
        part.code = map->code + from;
        part.size = to - from;
        if (is_in_frame)
            log_function(&part);
        else
            log_mapped(&part, map);
    }
}

static bool map_code(struct frame_map *map, const char *name, bool is_method)
{
    if (!has_sized_frames)
        return is_method ? map_compiled_method(map) : map_stub(map, name);
    if (is_method)
        map_sized_method(map);
    else
        map_sized_stub(map, name);
    return true;
}

static uint64_t log_code(struct jitwriter_function *function, bool is_method)
{
    struct frame_map map = {0};
    uint64_t id = 0;
    bool has_map = serves_unwinder && frame_map_create(&map, function->code, function->size);
    if (has_map && strcmp(function->name, JITDUMP_INTERPRETER) == 0 && map_interpreter(&map)) {
        if (has_sized_frames)
            adapt_interpreter_to_sized(&map);
        log_interpreter(function, &map);
        knows_interpreter = true;
    } else if (has_map && map_code(&map, function->name, is_method)) {
        id = log_mapped(function, &map);
    } else {
        id = log_function(function);
    }
    free(map.states);
    return id;
}

/* The interpreter, adapters and stubs. */
static void JNICALL on_dynamic_code(jvmtiEnv *jvmti, const char *name, const void *code, jint size)
{
    (void)jvmti;
    char *standard = standard_copy(name);
    if (size > 0)
        log_code(&(struct jitwriter_function){.struct_size = sizeof(struct jitwriter_function),
                                              .name = standard ? standard : name,
                                              .code = code,
                                              .size = (size_t)size},
                 false);
    free(standard);
}

/* The map gives only the outermost method's positions, and `compile_info` has those too. */
static void JNICALL on_compiled_method(jvmtiEnv *jvmti, jmethodID method, jint size,
                                       const void *code, jint map_length,
                                       const jvmtiAddrLocationMap *map, const void *compile_info)
{
    (void)map_length;
    (void)map;
    if (!logged_add(method, code, size))
        return;
    struct compiled compiled;
    if (compiled_describe(&compiled, jvmti, method, code, (size_t)size,
                          is_hotspot ? compile_info : NULL, lists_older_code)) {
        uint64_t id = log_code(&compiled.function, true);
        logged_set_receipt(method, code, (struct receipt){id, current_time()});
    } else { /* lest its samples go to the code that was here before */
        on_dynamic_code(jvmti, "unknown Java method", code, size);
    }
    compiled_release(&compiled);
}

static void JNICALL on_unloaded_method(jvmtiEnv *jvmti, jmethodID method, const void *code)
{
    (void)jvmti;
    log_unloading(logged_remove(method, code));
}

static void name_interpreted_methods(jvmtiEnv *jvmti, JNIEnv *jni)
{
    if (knows_interpreter)
        interpreted_start(jvmti, jni, (struct stand_in_log){current_time, log_stand_in},
                          start_time);
}

/* No event tells of the methods that were compiled early in the JVM's start. */
static void JNICALL on_start(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread)
{
    (void)thread;
    name_interpreted_methods(jvmti, jni);
    (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
}

/* Events wait in a queue of the JVM's, which it drops when it ends. */
static void JNICALL on_end(jvmtiEnv *jvmti, JNIEnv *jni)
{
    (void)jni;
    (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD);
}

/* JVMTI leaves the form of `compile_info` to each JVM, and only HotSpot's is known. */
static bool runs_on_hotspot(jvmtiEnv *jvmti)
{
    char *name;
    if ((*jvmti)->GetSystemProperty(jvmti, "java.vm.name", &name) != JVMTI_ERROR_NONE)
        return false;
    bool found = strstr(name, "HotSpot") || strstr(name, "OpenJDK") || strstr(name, "Server VM");
    (*jvmti)->Deallocate(jvmti, (unsigned char *)name);
    return found;
}

static jvmtiError set_events(jvmtiEnv *jvmti, jvmtiEventMode mode)
{
    static const jvmtiEvent events[] = {
        JVMTI_EVENT_DYNAMIC_CODE_GENERATED, JVMTI_EVENT_COMPILED_METHOD_LOAD,
        JVMTI_EVENT_COMPILED_METHOD_UNLOAD, JVMTI_EVENT_VM_INIT, JVMTI_EVENT_VM_DEATH};
    jvmtiError error = JVMTI_ERROR_NONE;
    for (size_t i = 0; !error && i < sizeof events / sizeof events[0]; i++)
        error = (*jvmti)->SetEventNotificationMode(jvmti, mode, events[i], NULL);
    return error;
}

/* Asking for compiled methods also makes HotSpot keep positions between safepoints. */
static bool subscribe(jvmtiEnv *jvmti)
{
    static const jvmtiEventCallbacks callbacks = {.DynamicCodeGenerated = on_dynamic_code,
                                                  .CompiledMethodLoad = on_compiled_method,
                                                  .CompiledMethodUnload = on_unloaded_method,
                                                  .ClassPrepare = interpreted_on_class,
                                                  .VMInit = on_start,
                                                  .VMDeath = on_end};
    static const jvmtiCapabilities needed = {.can_generate_compiled_method_load_events = 1};
    static const jvmtiCapabilities for_lines = {.can_get_source_file_name = 1,
                                                .can_get_line_numbers = 1};
    static const jvmtiCapabilities for_hidden_classes = {.can_get_constant_pool = 1,
                                                         .can_get_bytecodes = 1};
    (*jvmti)->AddCapabilities(jvmti, &for_hidden_classes);
    (*jvmti)->AddCapabilities(jvmti, &for_lines); /* names do without them */
    jvmtiError error = (*jvmti)->AddCapabilities(jvmti, &needed);
    if (!error)
        error = (*jvmti)->SetEventCallbacks(jvmti, &callbacks, sizeof callbacks);
    return !error && !set_events(jvmti, JVMTI_ENABLE);
}

static void stop(void)
{
    jvmtiEnv *jvmti = own_jvmti;
    set_events(jvmti, JVMTI_DISABLE);
    (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_DISABLE, JVMTI_EVENT_CLASS_PREPARE, NULL);
    close_writer();
}

static bool flag_is_off(const char *name)
{
    const bool *flag = is_hotspot ? vm_flag(name) : NULL;
    return flag && !*flag;
}

static bool start(JavaVM *vm, const struct agent_options *asked)
{
    may_complain = asked->is_verbose;
    if (asked->has_unknown_word || (asked->is_leased && !asked->directory))
        return give_up("the agent's options are \"verbose\", \"stacks\" and then a directory's "
                       "absolute path");
    if (!own_jvmti && (*vm)->GetEnv(vm, (void **)&own_jvmti, JVMTI_VERSION_1_0) != JNI_OK)
        return give_up("this JVM has no JVMTI");
    is_hotspot = runs_on_hotspot(own_jvmti);
    serves_unwinder = asked->wants_stacks && is_hotspot && IS_X86_64;
    has_sized_frames = serves_unwinder && flag_is_off("PreserveFramePointer");
    logged_forget_all();
    bool started = open_writer(asked->directory) &&
                   (subscribe(own_jvmti) || give_up("this JVM does not report compiled code"));
    if (!started)
        stop();
    return started;
}

/* Loading the agent a second time does nothing. The JVM loads one agent at a time. */
JNIEXPORT jint JNICALL Agent_OnLoad(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    struct agent_options asked = read_options(options);
    if (!is_logging())
        start(vm, &asked);
    if (is_hotspot)
        spare_virtual_threads();
    return JNI_OK; /* anything else ends the JVM */
}

/* Such code has positions only at safepoints, unless the JVM was told otherwise. */
static void log_older_code(jvmtiEnv *jvmti)
{
    lists_older_code = flag_is_off("DebugNonSafepoints");
    if ((*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_DYNAMIC_CODE_GENERATED) ||
        (*jvmti)->GenerateEvents(jvmti, JVMTI_EVENT_COMPILED_METHOD_LOAD))
        complain("older Java code will have no names", "this JVM does not list it");
    lists_older_code = false;
}

JNIEXPORT jint JNICALL Agent_OnAttach(JavaVM *vm, char *options, void *reserved)
{
    (void)reserved;
    struct agent_options asked = read_options(options);
    if (is_logging())
        return asked.is_leased ? JNI_EEXIST : JNI_OK;
    if (!start(vm, &asked))
        return JNI_ERR;
    jvmtiEnv *jvmti = own_jvmti;
    log_older_code(jvmti);
    JNIEnv *jni;
    if ((*vm)->GetEnv(vm, (void **)&jni, JNI_VERSION_1_2) == JNI_OK)
        name_interpreted_methods(jvmti, jni);
    if (!asked.is_leased || lease_follow(vm, asked.directory, stop))
        return JNI_OK;
    stop();
    return JNI_ERR;
}

JNIEXPORT void JNICALL Agent_OnUnload(JavaVM *vm)
{
    (void)vm;
    close_writer();
}
