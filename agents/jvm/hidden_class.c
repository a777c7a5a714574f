#include "agents/jvm/hidden_class.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "agents/jvm/constant_pool.h"
#include "agents/jvm/names.h"

#define LAMBDA "$$Lambda"
#define SHORTEST_ADDRESS 8 /* hexadecimal digits */
#define FNV_START UINT32_C(2166136261)
#define FNV_PRIME UINT32_C(16777619)

/*
 * Removes what depends on the run: the address that HotSpot appends to a hidden class's name, and
 * the number that lambdas get before JDK 21, in the order of their first use.
 */
static void remove_varying_parts(char *text)
{
    char *out = text;
    for (const char *next = text; *next;) {
        bool may_be_address = strchr(".+_", *next) && strncmp(next + 1, "0x", 2) == 0;
        size_t digits = may_be_address ? strspn(next + 3, "0123456789abcdef") : 0;
        if (digits >= SHORTEST_ADDRESS) {
            next += 3 + digits;
        } else if (strncmp(next, LAMBDA "$", sizeof LAMBDA) == 0) {
            out = mempcpy(out, LAMBDA, strlen(LAMBDA));
            next += sizeof LAMBDA + strspn(next + sizeof LAMBDA, "0123456789");
        } else {
            *out++ = *next++;
        }
    }
    *out = 0;
}

static bool is_among(const char *text, const char *const *list)
{
    while (*list && strcmp(text, *list) != 0)
        list++;
    return *list != NULL;
}

/* What a lambda's class calls besides its target, to box values and to be made or serialised. */
static bool is_lambda_plumbing(const struct method_reference *method)
{
    static const char *const constructed[] = {"java/lang/Object",
                                              "java/lang/invoke/SerializedLambda",
                                              "java/io/NotSerializableException", NULL};
    static const char *const boxes[] = {"java/lang/Boolean",   "java/lang/Byte",
                                        "java/lang/Character", "java/lang/Short",
                                        "java/lang/Integer",   "java/lang/Long",
                                        "java/lang/Float",     "java/lang/Double",
                                        "java/lang/Number",    NULL};
    if (strcmp(method->name, "<init>") == 0 && is_among(method->class_name, constructed))
        return true;
    bool boxes_one = strcmp(method->name, "valueOf") == 0 &&
                     strchr(method->signature, ')') == method->signature + 2;
    return is_among(method->class_name, boxes) && (boxes_one || strstr(method->name, "Value"));
}

/* The one method that a lambda's class exists to call. NULL if that is not clear. */
static char *name_of_target(const struct constant_pool *pool)
{
    struct method_reference method, target = {0};
    for (size_t i = 1; i < pool->count; i++) {
        if (!constant_pool_method(pool, i, &method) || is_lambda_plumbing(&method))
            continue;
        if (target.name || strcmp(method.class_name, "java/lang/invoke/MethodHandle") == 0)
            return NULL;
        target = method;
    }
    char *owner = target.name ? dotted_name(target.class_name) : NULL;
    char *name = owner ? readable_method_name(owner, target.name, target.signature) : NULL;
    free(owner);
    return name;
}

static uint32_t add_to_hash(uint32_t hash, const void *bytes, size_t size)
{
    for (size_t i = 0; i < size; i++)
        hash = (hash ^ ((const unsigned char *)bytes)[i]) * FNV_PRIME;
    return hash;
}

/* A sum, since the JVM lists methods in no fixed order. */
static uint32_t hash_of_methods(jvmtiEnv *jvmti, jclass class)
{
    jint count, size;
    jmethodID *methods;
    if ((*jvmti)->GetClassMethods(jvmti, class, &count, &methods) != JVMTI_ERROR_NONE)
        return 0;
    uint32_t sum = 0;
    for (jint i = 0; i < count; i++) {
        unsigned char *code;
        if ((*jvmti)->GetBytecodes(jvmti, methods[i], &size, &code) != JVMTI_ERROR_NONE)
            continue;
        sum += add_to_hash(FNV_START, code, (size_t)size);
        (*jvmti)->Deallocate(jvmti, code);
    }
    (*jvmti)->Deallocate(jvmti, (unsigned char *)methods);
    return sum;
}

/* It rewrites the pool's texts, among which is the class's own name. */
static uint32_t hash_of_class(jvmtiEnv *jvmti, jclass class, struct constant_pool *pool)
{
    uint32_t hash = FNV_START + hash_of_methods(jvmti, class);
    for (size_t i = 1; i < pool->count; i++) {
        struct constant *constant = &pool->constants[i];
        if (constant->text)
            remove_varying_parts(constant->text);
        hash = constant->text ? add_to_hash(hash, constant->text, strlen(constant->text) + 1)
                              : add_to_hash(hash, constant->bytes, constant->size);
    }
    return hash;
}

char *lasting_class_name(jvmtiEnv *jvmti, jclass class, const char *signature)
{
    char *name = dotted_name(signature + (*signature == 'L'));
    /* Only a hidden class has a dot in its signature. */
    if (!name || !strchr(signature, '.'))
        return name;
    struct constant_pool pool;
    if (constant_pool_read(jvmti, class, &pool)) { /* or else the address must keep it apart */
        remove_varying_parts(name);
        char *stem = name, *target = strstr(stem, LAMBDA) ? name_of_target(&pool) : NULL;
        int length =
            target ? asprintf(&name, "%s[%s]", stem, target)
                   : asprintf(&name, "%s[%08" PRIx32 "]", stem, hash_of_class(jvmti, class, &pool));
        if (length < 0)
            name = NULL;
        free(target);
        free(stem);
    }
    constant_pool_release(jvmti, &pool);
    return name;
}
