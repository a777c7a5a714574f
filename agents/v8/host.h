/*
 * What the agent calls in Node, declared here so that one build serves every release. The C++
 * functions go by their mangled names, and take the object as their first argument.
 */
#ifndef AGENTS_V8_HOST_H
#define AGENTS_V8_HOST_H

#include <stddef.h>
#include <stdint.h>

struct v8_isolate;

enum v8_event_type {
    V8_CODE_ADDED = 0,
    V8_CODE_MOVED = 1
};

enum v8_code_type {
    V8_BYTECODE = 0,
    V8_MACHINE_CODE = 1
};

/* v8::JitCodeEvent */
struct v8_event {
    int type;
    int code_type;
    uintptr_t start;
    size_t size;
    const uintptr_t *function; /* a handle of the SharedFunctionInfo, or NULL */
    void *user_data;
    void *wasm_source;
    union {
        struct {
            const char *text;
            size_t length;
        } name;
        uintptr_t new_start;
        size_t line_info[3];
    };
    struct v8_isolate *isolate;
};

#define V8_REPORT_EXISTING_CODE 1

struct v8_isolate *v8_current_isolate(void) __asm__("_ZN2v87Isolate13TryGetCurrentEv");
const char *v8_version(void) __asm__("_ZN2v82V810GetVersionEv");
void v8_get_code_range(struct v8_isolate *isolate, void **start,
                       size_t *size) __asm__("_ZN2v87Isolate12GetCodeRangeEPPvPm");
void v8_request_interrupt(struct v8_isolate *isolate, void (*call)(struct v8_isolate *, void *),
                          void *data) __asm__("_ZN2v87Isolate16RequestInterruptEPFvPS0_PvES2_");
void v8_set_handler(
    struct v8_isolate *isolate, int options,
    void (*handler)(
        const struct v8_event *)) __asm__("_ZN2v87Isolate22SetJitCodeEventHandlerENS_"
                                          "19JitCodeEventOptionsEPFvPKNS_12JitCodeEventEE");

/* Node-API, whose calls return 0 on success. */
typedef struct napi_env *napi_env;
typedef struct napi_value *napi_value;
typedef struct napi_call *napi_call;
typedef struct napi_callback *napi_threadsafe_function;

#define NAPI_AUTO_LENGTH SIZE_MAX

int napi_create_function(napi_env env, const char *name, size_t length,
                         napi_value (*function)(napi_env, napi_call), void *data,
                         napi_value *result);
int napi_get_cb_info(napi_env env, napi_call call, size_t *count, napi_value *arguments,
                     napi_value *receiver, void **data);
int napi_get_value_string_utf8(napi_env env, napi_value value, char *text, size_t room,
                               size_t *length);
int napi_create_string_utf8(napi_env env, const char *text, size_t length, napi_value *result);
int napi_add_env_cleanup_hook(napi_env env, void (*hook)(void *), void *data);
int napi_create_threadsafe_function(napi_env env, napi_value function, napi_value resource,
                                    napi_value resource_name, size_t queue_size,
                                    size_t thread_count, void *finalize_data,
                                    void (*finalize)(napi_env, void *, void *), void *context,
                                    void (*call)(napi_env, napi_value, void *, void *),
                                    napi_threadsafe_function *result);
int napi_unref_threadsafe_function(napi_env env, napi_threadsafe_function function);
int napi_call_threadsafe_function(napi_threadsafe_function function, void *data, int may_block);

__attribute__((visibility("default"))) napi_value napi_register_module_v1(napi_env env,
                                                                          napi_value exports);

#endif
