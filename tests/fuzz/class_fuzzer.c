/* The input is a count of constants, a Java class's signature with a NUL, and its constant pool. */
#include "agents/jvm/hidden_class.h"
#include "base/cursor.h"
#include "base/memory.h"
#include "tests/fuzz/harness.h"

static jint constant_count;
static struct cursor constants;

static jvmtiError get_pool(jvmtiEnv *jvmti, jclass class, jint *count, jint *size, uint8_t **bytes)
{
    (void)jvmti, (void)class;
    *count = constant_count;
    *size = (jint)constants.left;
    *bytes = memory_copy(constants.next, constants.left);
    return JVMTI_ERROR_NONE;
}

static jvmtiError get_methods(jvmtiEnv *jvmti, jclass class, jint *count, jmethodID **methods)
{
    (void)jvmti, (void)class;
    *count = 0;
    *methods = NULL;
    return JVMTI_ERROR_NONE;
}

static jvmtiError deallocate(jvmtiEnv *jvmti, uint8_t *bytes)
{
    (void)jvmti;
    free(bytes);
    return JVMTI_ERROR_NONE;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    constants = cursor_over(bytes, size, false);
    constant_count = cursor_u8(&constants);
    const char *signature = cursor_string(&constants);
    if (constants.overrun)
        return 0;
    jvmtiEnv jvmti = &(const struct jvmtiInterface_1_){
        .GetConstantPool = get_pool, .GetClassMethods = get_methods, .Deallocate = deallocate};
    char *name = lasting_class_name(&jvmti, NULL, signature);
    REQUIRE(name);
    free(name);
    return 0;
}
