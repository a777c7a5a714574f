#include "agents/jvm/lease.h"

#include "agents/lease.h"

static void (*on_end)(void);

static void end_in_vm(void *context)
{
    JavaVM *vm = context;
    void *jni;
    JavaVMAttachArgs thread = {.version = JNI_VERSION_1_2, .name = (char[]){"jitdump-lease"}};
    bool has_joined = (*vm)->AttachCurrentThreadAsDaemon(vm, &jni, &thread) == JNI_OK;
    on_end();
    if (has_joined)
        (*vm)->DetachCurrentThread(vm);
}

bool lease_follow(JavaVM *vm, const char *directory, void (*end)(void))
{
    on_end = end;
    return lease_watch(directory, end_in_vm, vm);
}
