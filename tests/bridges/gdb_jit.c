/* A runtime that tells only GDB of its code. Each argument is a step; see step(). */
#include <dlfcn.h>
#include <fcntl.h>
#include <glob.h>
#include <link.h>
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

#include "tests/bridges/gdb_interface.h"

#define CODE_SIZE 64
#define BLOCK_SIZE (1u << 20)
#define MUST(condition) ((condition) ? (void)0 : (fprintf(stderr, "%s\n", #condition), _exit(9)))

extern const ElfW(Ehdr) __ehdr_start;

struct object {
    ElfW(Ehdr) header;
    ElfW(Shdr) sections[4];
    ElfW(Sym) symbols[2];
    char names[32];
    char code[CODE_SIZE];
};

struct function {
    struct entry entry;
    struct object object;
    char *code;
};

static const struct gdb_interface *interface = &gdb_interface;
static struct function *last, *early;

static void describe(struct function *function, const char *name)
{
    struct object *object = &function->object;
    *object = (struct object){
        .header = __ehdr_start,
        .sections[1] = {.sh_type = SHT_NOBITS,
                        .sh_flags = SHF_ALLOC | SHF_EXECINSTR,
                        .sh_addr = (uintptr_t)function->code,
                        .sh_size = CODE_SIZE},
        .sections[2] = {.sh_type = SHT_SYMTAB,
                        .sh_offset = offsetof(struct object, symbols),
                        .sh_size = sizeof object->symbols,
                        .sh_link = 3,
                        .sh_info = 1,
                        .sh_entsize = sizeof *object->symbols},
        .sections[3] = {.sh_type = SHT_STRTAB,
                        .sh_offset = offsetof(struct object, names),
                        .sh_size = sizeof object->names},
        .symbols[1] = {.st_name = 1,
                       .st_info = ELF32_ST_INFO(STB_GLOBAL, STT_FUNC),
                       .st_shndx = 1,
                       .st_size = CODE_SIZE},
    };
    object->header.e_type = ET_REL;
    object->header.e_phoff = object->header.e_phnum = 0;
    object->header.e_shoff = offsetof(struct object, sections);
    object->header.e_shnum = 4;
    object->header.e_shstrndx = 3;
    snprintf(object->names + 1, sizeof object->names - 1, "%s", name);
    function->entry = (struct entry){.object = object, .size = sizeof *object};
}

static struct function *create(const char *name, int protection)
{
    struct function *function = malloc(sizeof *function);
    MUST(function);
    function->code = mmap(NULL, CODE_SIZE, PROT_READ | PROT_WRITE | protection,
                          MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MUST(function->code != MAP_FAILED);
    describe(function, name);
    return function;
}

/* The bytes are never run. They show whether the code was logged once it was final. */
static void finish(struct function *function)
{
    memset(function->code, 'F', CODE_SIZE);
    MUST(mprotect(function->code, CODE_SIZE, PROT_READ | PROT_EXEC) == 0);
}

static void *churn(void *unused)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    for (int i = 0; i < 300; i++) {
        struct function *function = create("churned", 0);
        finish(function);
        pthread_mutex_lock(&lock);
        interface->add(&function->entry);
        pthread_mutex_unlock(&lock);
        sched_yield();
        pthread_mutex_lock(&lock);
        interface->drop(&function->entry);
        pthread_mutex_unlock(&lock);
        munmap(function->code, CODE_SIZE);
        free(function);
    }
    return unused;
}

static bool is_logged(const char *name)
{
    static char bytes[1 << 16];
    char pattern[4096];
    snprintf(pattern, sizeof pattern, "%s/*/jit-%d.dump", getenv("JITDUMP_RUN"), (int)getpid());
    glob_t found;
    int fd = glob(pattern, 0, NULL, &found) == 0 ? open(found.gl_pathv[0], O_RDONLY) : -1;
    globfree(&found);
    ssize_t size = read(fd, bytes, sizeof bytes);
    close(fd);
    return size > 0 && memmem(bytes, (size_t)size, name, strlen(name));
}

static void print_thread_count(void)
{
    glob_t found;
    MUST(glob("/proc/self/task/*", GLOB_NOSORT, NULL, &found) == 0);
    printf("%zu\n", found.gl_pathc);
    fflush(stdout);
    globfree(&found);
}

static void compile(const char *how, const char *name)
{
    bool is_writable = strcmp(how, "writable") == 0;
    last = create(name, is_writable ? PROT_EXEC : 0);
    if (strcmp(how, "orc") == 0)
        finish(last);
    interface->add(&last->entry);
    if (strcmp(how, "mcjit") == 0)
        finish(last);
}

/* As Julia does: the object is listed, and its memory executable, before the code is there. */
static void register_early(const char *name)
{
    last = create(name, 0);
    memset(last->object.code, 'F', CODE_SIZE);
    last->object.sections[1].sh_type = SHT_PROGBITS;
    last->object.sections[1].sh_offset = offsetof(struct object, code);
    interface->add(&last->entry);
    MUST(mprotect(last->code, CODE_SIZE, PROT_READ | PROT_EXEC) == 0);
    early = last;
}

/* No call that the bridge sees tells of this. */
static void fill(size_t size)
{
    int fd = open("/proc/self/mem", O_WRONLY);
    MUST(pwrite(fd, early->object.code, size, (off_t)(uintptr_t)early->code) == (ssize_t)size);
    close(fd);
}

/* The block is made executable once, with room for more code. */
static void compile_into_block(const char *name)
{
    last = create(name, 0);
    last->code = mmap(NULL, BLOCK_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MUST(last->code != MAP_FAILED);
    describe(last, name);
    interface->add(&last->entry);
    MUST(mprotect(last->code, BLOCK_SIZE, PROT_READ | PROT_EXEC) == 0);
}

static void print_time(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    printf("%lld%09ld\n", (long long)now.tv_sec, now.tv_nsec);
}

static void in_child(const char *name)
{
    pid_t child = fork();
    if (!child) {
        compile("mcjit", name);
        _exit(0);
    }
    int status;
    MUST(waitpid(child, &status, 0) == child && status == 0);
}

static void add_broken_entries(void)
{
    static struct entry huge = {.object = &huge, .size = UINT64_MAX};
    static struct entry wild = {.object = (void *)8, .size = 4096};
    interface->add(&huge);
    interface->add(&wild);
    struct function *cut = create("cut", 0);
    cut->entry.size = 100;
    interface->add(&cut->entry);
    finish(cut);
    struct function *lying = create("lying", 0);
    lying->object.sections[1].sh_addr = 4096;
    interface->add(&lying->entry);
    finish(lying);
}

static void step(const char *verb, const char *name)
{
    if (strcmp(verb, "mcjit") == 0 || strcmp(verb, "orc") == 0 || strcmp(verb, "writable") == 0) {
        compile(verb, name);
    } else if (strcmp(verb, "block") == 0) {
        compile_into_block(name);
    } else if (strcmp(verb, "time") == 0) {
        print_time();
    } else if (strcmp(verb, "early") == 0) {
        register_early(name);
    } else if (strcmp(verb, "fill") == 0) {
        fill(strcmp(name, "half") == 0 ? CODE_SIZE / 2 : CODE_SIZE);
    } else if (strcmp(verb, "unregister") == 0) {
        interface->drop(&last->entry);
    } else if (strcmp(verb, "reuse") == 0) {
        describe(last, name);
        interface->add(&last->entry);
    } else if (strcmp(verb, "rewrite") == 0) {
        MUST(mprotect(last->code, CODE_SIZE, PROT_READ | PROT_WRITE) == 0);
    } else if (strcmp(verb, "unmap") == 0) {
        MUST(munmap(last->code, CODE_SIZE) == 0);
    } else if (strcmp(verb, "await") == 0) {
        while (!is_logged(name))
            sched_yield();
    } else if (strcmp(verb, "dlopen") == 0) {
        MUST(interface = dlsym(dlopen(name, RTLD_NOW | RTLD_LOCAL), "gdb_interface"));
    } else if (strcmp(verb, "child") == 0) {
        in_child(name);
    } else if (strcmp(verb, "own-dump") == 0) {
        char path[32];
        snprintf(path, sizeof path, "jit-%d.dump", (int)getpid());
        MUST(open(path, O_RDWR | O_CREAT, 0600) >= 0);
    } else if (strcmp(verb, "broken") == 0) {
        add_broken_entries();
    } else if (strcmp(verb, "circle") == 0) {
        last->entry.next = &last->entry;
    } else if (strcmp(verb, "dangle") == 0) {
        last->entry.next = (struct entry *)8;
    } else if (strcmp(verb, "churn") == 0) {
        pthread_t threads[4];
        for (size_t i = 0; i < 4; i++)
            MUST(pthread_create(&threads[i], NULL, churn, NULL) == 0);
        for (size_t i = 0; i < 4; i++)
            pthread_join(threads[i], NULL);
    } else if (strcmp(verb, "threads") == 0) {
        print_thread_count();
    } else if (strcmp(verb, "unshare") == 0) {
        MUST(unshare(CLONE_THREAD) == 0);
    } else if (strcmp(verb, "pthread_exit") == 0) {
        pthread_exit(NULL);
    } else if (strcmp(verb, "_exit") == 0) {
        _exit(0);
    } else {
        MUST(false);
    }
}

int main(int count, char **words)
{
    for (int i = 1; i < count; i++) {
        const char *verb = strsep(&words[i], "=");
        step(verb, words[i] ? words[i] : "");
    }
    return 0;
}
