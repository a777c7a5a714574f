#include "agents/jvm/logged.h"

#include <pthread.h>
#include <search.h>
#include <stdint.h>
#include <stdlib.h>

struct logged {
    uintptr_t address; /* the key */
    jmethodID method;
    jint size;
    struct receipt receipt;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static void *tree;

static int compare_addresses(const void *left, const void *right)
{
    uintptr_t a = ((const struct logged *)left)->address;
    uintptr_t b = ((const struct logged *)right)->address;
    return (a > b) - (a < b);
}

static struct logged *find(const void *code)
{
    struct logged **node =
        tfind(&(struct logged){.address = (uintptr_t)code}, &tree, compare_addresses);
    return node ? *node : NULL;
}

/* With no memory, the method is forgotten, and at worst logged twice. */
static void insert(struct logged entry)
{
    struct logged *copy = malloc(sizeof *copy);
    if (!copy)
        return;
    *copy = entry;
    if (!tsearch(copy, &tree, compare_addresses))
        free(copy);
} /* NOLINT(clang-analyzer-unix.Malloc): the tree keeps it */

bool logged_add(jmethodID method, const void *code, jint size)
{
    struct logged entry = {(uintptr_t)code, method, size, {0}};
    pthread_mutex_lock(&lock);
    struct logged *old = find(code);
    bool is_new = !old || old->method != method || old->size != size;
    if (old && is_new)
        *old = entry;
    else if (!old)
        insert(entry);
    pthread_mutex_unlock(&lock);
    return is_new;
}

void logged_set_receipt(jmethodID method, const void *code, struct receipt receipt)
{
    pthread_mutex_lock(&lock);
    struct logged *entry = find(code);
    if (entry && entry->method == method)
        entry->receipt = receipt;
    pthread_mutex_unlock(&lock);
}

struct receipt logged_remove(jmethodID method, const void *code)
{
    struct receipt receipt = {0};
    pthread_mutex_lock(&lock);
    struct logged *old = find(code);
    if (old && old->method == method) {
        receipt = old->receipt;
        tdelete(old, &tree, compare_addresses);
        free(old);
    }
    pthread_mutex_unlock(&lock);
    return receipt;
}

void logged_forget_all(void)
{
    pthread_mutex_lock(&lock);
    tdestroy(tree, free);
    tree = NULL;
    pthread_mutex_unlock(&lock);
}
