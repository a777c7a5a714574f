#include "agents/jvm/method.h"

#include <stdlib.h>

#include "agents/jvm/hidden_class.h"
#include "agents/jvm/names.h"

/* JVMTI ignores a null pointer. */
static void deallocate(jvmtiEnv *jvmti, void *memory)
{
    (*jvmti)->Deallocate(jvmti, memory);
}

static void describe_source(jvmtiEnv *jvmti, jclass owner, const char *class_signature,
                            struct method *method)
{
    char *file_name;
    if ((*jvmti)->GetSourceFileName(jvmti, owner, &file_name) != JVMTI_ERROR_NONE)
        return;
    /* An obfuscator may leave an empty name. */
    method->file = *file_name ? source_path(class_signature, file_name) : NULL;
    deallocate(jvmti, file_name);

    jint count;
    jvmtiLineNumberEntry *lines;
    if (method->file &&
        (*jvmti)->GetLineNumberTable(jvmti, method->id, &count, &lines) == JVMTI_ERROR_NONE) {
        method->lines = lines;
        method->line_count = count;
    }
}

char *method_name(jvmtiEnv *jvmti, jmethodID id, const char *class_name)
{
    char *name;
    char *signature;
    if ((*jvmti)->GetMethodName(jvmti, id, &name, &signature, NULL) != JVMTI_ERROR_NONE)
        return NULL;
    char *readable = readable_method_name(class_name, name, signature);
    deallocate(jvmti, name);
    deallocate(jvmti, signature);
    return readable;
}

bool method_describe(jvmtiEnv *jvmti, jmethodID id, struct method *method)
{
    *method = (struct method){.id = id};
    /*
     * A local reference, which ends with the event. JVMTI promises room for only 16, but forbids
     * JNI calls under GenerateEvents, so it cannot be deleted. HotSpot makes room for any number.
     */
    jclass owner;
    char *class_signature;
    if ((*jvmti)->GetMethodDeclaringClass(jvmti, id, &owner) != JVMTI_ERROR_NONE ||
        (*jvmti)->GetClassSignature(jvmti, owner, &class_signature, NULL) != JVMTI_ERROR_NONE)
        return false;

    char *class_name = lasting_class_name(jvmti, owner, class_signature);
    method->name = class_name ? method_name(jvmti, id, class_name) : NULL;
    free(class_name);
    if (method->name)
        describe_source(jvmti, owner, class_signature, method);
    deallocate(jvmti, class_signature);
    return method->name != NULL;
}

void method_release(jvmtiEnv *jvmti, struct method *method)
{
    free(method->name);
    free(method->file);
    deallocate(jvmti, method->lines);
}

uint32_t method_line_at(const struct method *method, jint bytecode_index)
{
    /* HotSpot gives a method's entry code a negative index. */
    jlocation location = bytecode_index < 0 ? 0 : bytecode_index;
    const jvmtiLineNumberEntry *best = NULL;
    for (jint i = 0; i < method->line_count; i++) {
        const jvmtiLineNumberEntry *entry = &method->lines[i];
        if (entry->start_location <= location &&
            (!best || entry->start_location >= best->start_location))
            best = entry;
    }
    return best ? (uint32_t)best->line_number : 0;
}
