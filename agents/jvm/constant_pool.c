#include "agents/jvm/constant_pool.h"

#include <stdlib.h>
#include <string.h>

enum {
    TAG_TEXT = 1,
    TAG_LONG = 5,
    TAG_DOUBLE = 6,
    TAG_METHOD = 10,
    TAG_INTERFACE_METHOD = 11,
    TEXT_START = 3,
};

static size_t number_at(const unsigned char *bytes)
{
    return (size_t)bytes[0] << 8 | bytes[1];
}

/* 0 if its tag is unknown, or it is cut short. */
static size_t size_of_constant(const unsigned char *bytes, size_t left)
{
    static const unsigned char by_tag[] = {0, 3, 0, 5, 5, 9, 9, 3, 3, 5, 5,
                                           5, 5, 0, 0, 4, 3, 5, 5, 3, 3};
    if (left < TEXT_START || *bytes >= sizeof by_tag)
        return 0;
    size_t size = by_tag[*bytes] + (*bytes == TAG_TEXT ? number_at(bytes + 1) : 0);
    return size <= left ? size : 0;
}

bool constant_pool_read(jvmtiEnv *jvmti, jclass class, struct constant_pool *pool)
{
    *pool = (struct constant_pool){0};
    jint count, total;
    if ((*jvmti)->GetConstantPool(jvmti, class, &count, &total, &pool->bytes) != JVMTI_ERROR_NONE)
        return false;
    pool->constants = calloc((size_t)count, sizeof *pool->constants);
    if (!pool->constants)
        return false;
    pool->count = (size_t)count;
    for (size_t index = 1, offset = 0; index < pool->count; index++) {
        struct constant *constant = &pool->constants[index];
        const unsigned char *bytes = constant->bytes = pool->bytes + offset;
        constant->size = size_of_constant(bytes, (size_t)total - offset);
        if (!constant->size)
            return false;
        if (*bytes == TAG_TEXT &&
            !(constant->text = strndup((const char *)bytes + TEXT_START, number_at(bytes + 1))))
            return false;
        offset += constant->size;
        index += *bytes == TAG_LONG || *bytes == TAG_DOUBLE; /* these take two indexes */
    }
    return true;
}

void constant_pool_release(jvmtiEnv *jvmti, struct constant_pool *pool)
{
    for (size_t i = 0; i < pool->count; i++)
        free(pool->constants[i].text);
    free(pool->constants);
    (*jvmti)->Deallocate(jvmti, pool->bytes);
}

/* The constant whose index is the first (0) or second (1) field of another, or an unused one. */
static const struct constant *follow(const struct constant_pool *pool, const struct constant *from,
                                     size_t field)
{
    size_t index = from->size >= 3 + 2 * field ? number_at(from->bytes + 1 + 2 * field) : 0;
    return &pool->constants[index < pool->count ? index : 0];
}

bool constant_pool_method(const struct constant_pool *pool, size_t index,
                          struct method_reference *method)
{
    const struct constant *constant = &pool->constants[index];
    if (!constant->size ||
        (*constant->bytes != TAG_METHOD && *constant->bytes != TAG_INTERFACE_METHOD))
        return false;
    const struct constant *name_and_type = follow(pool, constant, 1);
    method->class_name = follow(pool, follow(pool, constant, 0), 0)->text;
    method->name = follow(pool, name_and_type, 0)->text;
    method->signature = follow(pool, name_and_type, 1)->text;
    return method->class_name && method->name && method->signature;
}
