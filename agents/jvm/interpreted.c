#include "agents/jvm/interpreted.h"

#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <unistd.h>

#include "agents/jvm/hidden_class.h"
#include "agents/jvm/method.h"
#include "agents/jvm/vm_structs.h"
#include "jitdump/layout.h"

/* Set before the first event. */
static struct stand_in_log stand_ins;
static jvmtiEnv *own_jvmti;
static struct jvmtiInterface_1_ original;

static void log_method(jmethodID id, const char *class_name, uint64_t time)
{
    /* A caller is looked up one byte before its address. */
    static const uint8_t traps[JITDUMP_STAND_IN_SIZE] = {0xcc, 0xcc};
    char *name = class_name ? method_name(own_jvmti, id, class_name) : NULL;
    uintptr_t address = (uintptr_t)JITDUMP_STAND_IN_BASE + (uintptr_t)pointer_at(id);
    stand_ins.add(&(struct jitwriter_function){
        .struct_size = sizeof(struct jitwriter_function),
        .name = name ? name : JITDUMP_INTERPRETER, /* lest it keep that of an earlier method */
        .code = (const void *)address,
        .size = sizeof traps,
        .read_from = traps,
        .timestamp = time});
    free(name);
}

static void log_class(jclass class, uint64_t time)
{
    jvmtiEnv *jvmti = own_jvmti;
    jint count;
    jmethodID *methods;
    if ((*jvmti)->GetClassMethods(jvmti, class, &count, &methods) != JVMTI_ERROR_NONE)
        return;
    char *signature = NULL, *name = NULL;
    if (count && (*jvmti)->GetClassSignature(jvmti, class, &signature, NULL) == JVMTI_ERROR_NONE)
        name = lasting_class_name(jvmti, class, signature);
    for (jint i = 0; i < count; i++)
        log_method(methods[i], name, time);
    free(name);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)signature);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)methods);
}

void JNICALL interpreted_on_class(jvmtiEnv *jvmti, JNIEnv *jni, jthread thread, jclass class)
{
    (void)jvmti;
    (void)jni;
    (void)thread;
    log_class(class, stand_ins.now());
}

/* The new methods may run before the call returns, so they are logged as of its start. */
static jvmtiError JNICALL redefine(jvmtiEnv *jvmti, jint count, const jvmtiClassDefinition *classes)
{
    uint64_t start = stand_ins.now();
    jvmtiError error = original.RedefineClasses(jvmti, count, classes);
    for (jint i = 0; !error && i < count; i++)
        log_class(classes[i].klass, start);
    return error;
}

static jvmtiError JNICALL retransform(jvmtiEnv *jvmti, jint count, const jclass *classes)
{
    uint64_t start = stand_ins.now();
    jvmtiError error = original.RetransformClasses(jvmti, count, classes);
    for (jint i = 0; !error && i < count; i++)
        log_class(classes[i], start);
    return error;
}

/* By way of a pipe, so that a bad address gives an error and no signal. */
static bool copy_if_possible(void *to, const void *from, size_t size)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return false;
    bool copied =
        write(ends[1], from, size) == (ssize_t)size && read(ends[0], to, size) == (ssize_t)size;
    close(ends[0]);
    close(ends[1]);
    return copied;
}

/*
 * A redefined class gets new methods, perhaps where others were freed, and no event follows that.
 * But all agents call the JVM through one table.
 */
static bool follow_redefinitions(jvmtiEnv *jvmti)
{
    struct jvmtiInterface_1_ *table = (struct jvmtiInterface_1_ *)(uintptr_t)*jvmti;
    if (original.RedefineClasses) /* from an earlier lease */
        return true;
    struct jvmtiInterface_1_ before = *table;
    if (!copy_if_possible(&table->reserved1, &before.reserved1, sizeof before.reserved1))
        return false;
    original = before;
    table->RedefineClasses = redefine;
    table->RetransformClasses = retransform;
    return true;
}

static bool follow(const char **pointer, const char *type, const char *field)
{
    const uint64_t *offset = vm_field_offset(type, field);
    return offset && copy_if_possible(pointer, *pointer + *offset, sizeof *pointer);
}

/* The constant pool of the method that an id points to, or NULL if it points to none. */
static const char *constant_pool_of(jmethodID id)
{
    const char *pointer;
    return id && copy_if_possible(&pointer, id, sizeof pointer) &&
                   follow(&pointer, "Method", "_constMethod") &&
                   follow(&pointer, "ConstMethod", "_constants")
               ? pointer
               : NULL;
}

/* JVMTI does not say what an id is, so two methods of one class are tried. */
static bool ids_point_to_methods(JNIEnv *jni)
{
    jclass object = (*jni)->FindClass(jni, "java/lang/Object");
    jint count = 0;
    jmethodID *methods = NULL;
    if (!object)
        (*jni)->ExceptionClear(jni);
    (*own_jvmti)->GetClassMethods(own_jvmti, object, &count, &methods);
    const char *pool = count > 1 ? constant_pool_of(methods[0]) : NULL;
    bool do_point = pool && pool == constant_pool_of(methods[1]);
    (*own_jvmti)->Deallocate(own_jvmti, (unsigned char *)methods);
    return do_point;
}

void interpreted_start(jvmtiEnv *jvmti, JNIEnv *jni, struct stand_in_log log, uint64_t since)
{
    stand_ins = log;
    own_jvmti = jvmti;
    jint count;
    jclass *classes;
    if (!ids_point_to_methods(jni) || !follow_redefinitions(jvmti) ||
        (*jvmti)->SetEventNotificationMode(jvmti, JVMTI_ENABLE, JVMTI_EVENT_CLASS_PREPARE, NULL) ||
        (*jvmti)->GetLoadedClasses(jvmti, &count, &classes))
        return;
    for (jint i = 0; i < count; i++)
        log_class(classes[i], since);
    (*jvmti)->Deallocate(jvmti, (unsigned char *)classes);
}
