#include "agents/jvm/lease.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

static JavaVM *own_vm;
static int lease;
static void (*on_end)(void);

static void *wait_for_end(void *unused)
{
    (void)unused;
    pthread_setname_np(pthread_self(), "jitdump-lease");
    while (flock(lease, LOCK_SH) != 0 && errno == EINTR)
        continue;
    close(lease);
    JavaVM *vm = own_vm;
    void *jni;
    JavaVMAttachArgs thread = {.version = JNI_VERSION_1_2, .name = (char[]){"jitdump-lease"}};
    bool has_joined = (*vm)->AttachCurrentThreadAsDaemon(vm, &jni, &thread) == JNI_OK;
    on_end();
    if (has_joined)
        (*vm)->DetachCurrentThread(vm);
    return NULL;
}

bool lease_follow(JavaVM *vm, const char *directory, void (*end)(void))
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/lease", directory);
    lease = open(path, O_RDONLY | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK);
    if (lease < 0)
        return false;
    own_vm = vm;
    on_end = end;
    pthread_t thread;
    if (pthread_create(&thread, NULL, wait_for_end, NULL) != 0) {
        close(lease);
        return false;
    }
    pthread_detach(thread);
    return true;
}
