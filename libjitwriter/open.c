/* Opening and closing a writer: what the options and the environment ask for. */
#include "libjitwriter/cpu.h"
#include "libjitwriter/failure.h"
#include "libjitwriter/writer.h"

#define KNOWN_FLAGS (2 * JITWRITER_DUMP_AT_FORK - 1u)
#define MIN_MAX_SIZE 256u /* the header and the records that every dump has, with room to grow */
#define MAX_STRUCT_SIZE 4096u

_Static_assert(sizeof(struct jitwriter_options) ==
                       offsetof(struct jitwriter_options, flags) + sizeof(uint32_t) &&
                   sizeof(struct jitwriter_function) ==
                       offsetof(struct jitwriter_function, patches) + sizeof(uint64_t) &&
                   sizeof(struct jitwriter_object) ==
                       offsetof(struct jitwriter_object, timestamp) + sizeof(uint64_t),
               "a later field would lie in padding, which today's callers need not zero");

int jitw_copy_struct(void *copy, size_t size, const void *original, size_t least, const char *name)
{
    size_t given;
    memcpy(&given, original, sizeof given);
    if (given < least || given > MAX_STRUCT_SIZE || given % sizeof given)
        return JITW_FAIL(-EINVAL, "struct_size is %zu; set it to sizeof(struct %s)", given, name);
    for (size_t i = size; i < given; i++) {
        if (((const uint8_t *)original)[i])
            return JITW_FAIL(-ENOTSUP,
                             "struct %s sets a field that libjitwriter " JITDUMP_VERSION
                             " does not have; zero it, or use a later release",
                             name);
    }
    memset(copy, 0, size);
    memcpy(copy, original, given < size ? given : size);
    return 0;
}

static bool is_switched_on(const char *variable)
{
    const char *value = jitw_environment(variable);
    return value && strcmp(value, "0") != 0;
}

static int choose_mode(struct jitwriter_options *options)
{
    if (options->mode > JITWRITER_MODE_MAPPED)
        return JITW_FAIL(-ENOTSUP, "libjitwriter " JITDUMP_VERSION " does not have mode %u",
                         (unsigned)options->mode);
    const char *name = options->mode ? NULL : jitw_environment("JITWRITER_MODE");
    if (name && strcmp(name, "mapped") == 0)
        options->mode = JITWRITER_MODE_MAPPED;
    else if (name && strcmp(name, "append") != 0)
        return JITW_FAIL(-EINVAL, "JITWRITER_MODE is \"%.40s\"; it may be append or mapped", name);
    return 0;
}

static int settle_options(struct jitwriter_options *options)
{
    if (options->flags & ~KNOWN_FLAGS)
        return JITW_FAIL(-ENOTSUP, "libjitwriter " JITDUMP_VERSION " does not have the flags 0x%x",
                         (unsigned)(options->flags & ~KNOWN_FLAGS));
    if (options->max_size && options->max_size < MIN_MAX_SIZE)
        return JITW_FAIL(-EINVAL, "max_size must be 0 or at least %u", MIN_MAX_SIZE);
    if ((options->flags & JITWRITER_COUNTER_TIME) && !JITW_HAS_COUNTER)
        return JITW_FAIL(-ENOTSUP, "JITWRITER_COUNTER_TIME works on x86 and aarch64 only");
    /* perf record sets this for its command when it traces with Intel PT. */
    if (JITW_HAS_COUNTER && is_switched_on("JITDUMP_USE_ARCH_TIMESTAMP"))
        options->flags |= JITWRITER_COUNTER_TIME;
    if (!options->directory)
        options->directory = jitw_environment("JITDUMPDIR");
    return choose_mode(options);
}

static void free_writer(struct jitwriter *writer)
{
    for (size_t i = 0; writer->names && i < writer->function_count; i++)
        free(writer->names[i]);
    free(writer->names);
    free(writer->functions);
    free(writer->waiting_moves);
    free(writer->starts.blocks);
    free(writer->gaps.list);
    free(writer->directory);
    free(writer);
}

int jitwriter_open(jitwriter **writer, const struct jitwriter_options *options)
{
    if (!writer)
        return JITW_FAIL(-EINVAL, "jitwriter_open() needs a place for the writer");
    *writer = NULL;
    struct jitwriter_options settled = {0};
    int error = options ? jitw_copy_struct(&settled, sizeof settled, options, sizeof(size_t),
                                           "jitwriter_options")
                        : 0;
    if (error || ((settled.flags & JITWRITER_IF_ENABLED) && !is_switched_on("JITWRITER_ENABLE")))
        return error;
    error = settle_options(&settled);
    if (error)
        return error;

    struct jitwriter *opened = malloc(sizeof *opened);
    if (!opened)
        return JITW_FAIL_MEMORY();
    *opened = (struct jitwriter){
        .flags = settled.flags,
        .store_options = {settled.max_size, settled.mode == JITWRITER_MODE_MAPPED},
        .lock = {JITW_LOCK_INITIALIZER},
        .perf_map = JITW_NO_FILE,
    };
    atomic_init(&opened->paused, (settled.flags & JITWRITER_START_PAUSED) != 0);
    error = jitw_begin_session(opened, settled.directory);
    if (error)
        free_writer(opened);
    else
        *writer = opened;
    return error;
}

int jitwriter_close(jitwriter *writer)
{
    if (!writer)
        return 0;
    int error = jitw_end_session(writer);
    free_writer(writer);
    return error;
}

const char *jitwriter_path(jitwriter *writer)
{
    if (!writer)
        return NULL;
    jitw_lock(&writer->lock);
    const char *path = jitw_need_dump(writer) == 0 ? writer->store.file.path : NULL;
    jitw_unlock(&writer->lock);
    return path;
}

/* Where `jitdump record -p` does not run, there is nobody to listen for. */
#ifndef __linux__
int jitwriter_listen(jitwriter_listener **listener, jitwriter_switch *on_switch, void *context)
{
    (void)on_switch;
    (void)context;
    if (listener)
        *listener = NULL;
    return JITW_FAIL(-ENOTSUP, "jitwriter_listen() works on Linux only");
}

void jitwriter_stop_listening(jitwriter_listener *listener)
{
    (void)listener;
}
#endif
