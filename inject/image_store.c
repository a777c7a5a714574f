#include "inject/image_store.h"

#include <unistd.h>

#include "analysis/compilation_list.h"
#include "base/files/file.h"
#include "base/files/runs.h"
#include "base/parallel.h"
#include "base/progress.h"
#include "base/text.h"
#include "inject/warning_kinds.h"
#include "native/build_id_cache.h"

#define STANDARD_OUTPUT_PARENT "perf.jit.data.images"
/* Each sync of a file waits for the disk, so past this many one sync of everything is quicker. */
#define MOST_SYNCED_SINGLY 256u
#define LONGEST_NAME 80u
/* How much of the dumps a thread may have read before it lets those pages go. */
#define RELEASE_AFTER (2u << 20)
/* The kernel maps the neighbours of each page that is touched. */
#define READ_PER_FUNCTION (8u << 10)

struct store_worker {
    struct image_writer *writer;
    struct buffer path;
    uint64_t read;
};

struct store_job {
    struct image_store *store;
    struct plan *plan;
    struct warnings *warnings;
    struct source_files source_files;
    struct store_worker workers[PARALLEL_MAX_WORKERS];
};

void image_store_begin(struct image_store *store, const char *parent, const char *output)
{
    *store = (struct image_store){.parent_was_named = parent};
    if (parent)
        store->parent = string_copy(parent);
    else if (path_is_dash(output))
        store->parent = string_copy(STANDARD_OUTPUT_PARENT);
    else
        store->parent = string_format("%s.images", output);
}

/* perf takes /tmp/perf-* for text maps, and unwinds /tmp/jitted-* from another base. */
static char *spell_for_perf(const char *path)
{
    if (text_starts_with(path, "/tmp/perf-") || text_starts_with(path, "/tmp/jitted-"))
        return string_format("/tmp/./%s", path + strlen("/tmp/"));
    return string_copy(path);
}

const char *image_store_path(const struct image_store *store, const struct planned_image *image,
                             struct buffer *buffer)
{
    buffer->count = 0;
    buffer_bytes(buffer, store->recorded_path, strlen(store->recorded_path));
    buffer_u8(buffer, '/');
    buffer_string(buffer, image->name);
    return (const char *)buffer->items;
}

static bool write_one(void *context, size_t worker_index, size_t index, struct error *error)
{
    struct store_job *job = context;
    struct store_worker *worker = &job->workers[worker_index];
    struct planned_image *planned = &job->plan->images.items[index];
    if (!worker->writer)
        worker->writer = image_writer_create(&job->source_files, job->warnings);
    int fd = output_directory_add(&job->store->directory, planned->name, error);
    if (fd < 0)
        return false;
    const char *path = image_store_path(job->store, planned, &worker->path);
    bool ok = image_write(worker->writer, &planned->image, fd, path, error);
    if (job->store->syncs_singly)
        file_begin_sync(fd);
    if (close(fd) && ok)
        ok = FAIL_SYSTEM(error, path, "write");
    worker->read += planned->image.file_size + planned->image.function_count * READ_PER_FUNCTION;
    bool ends_source = index + 1 == job->plan->images.count || planned[1].source != planned->source;
    if (worker->read >= RELEASE_AFTER || ends_source) {
        dump_release_pages(planned->image.dump);
        worker->read = 0;
    }
    progress_advance(1);
    return ok;
}

bool image_store_write(struct image_store *store, struct plan *plan, struct analysis *analysis,
                       struct error *error)
{
    if (!plan->images.count)
        return true;
    if (!output_directory_create(&store->directory, store->parent, store->parent_was_named,
                                 RUN_PREFIX, analysis_output_mode(analysis), error))
        return false;
    store->recorded_path = spell_for_perf(store->directory.path);
    if (strlen(store->recorded_path) + LONGEST_NAME > MMAP_MAX_PATH_LENGTH)
        return FAIL(error, NULL, NO_OFFSET,
                    "the path of the images' directory is past the limit of %u bytes; name another "
                    "with --image-dir",
                    MMAP_MAX_PATH_LENGTH - LONGEST_NAME);
    store->syncs_singly = store->will_sync && plan->images.count <= MOST_SYNCED_SINGLY;
    struct store_job job = {.store = store,
                            .plan = plan,
                            .warnings = &analysis->warnings,
                            .source_files = {.directory = &store->directory,
                                             .maps = analysis->sources.maps,
                                             .lock = PTHREAD_MUTEX_INITIALIZER}};
    progress_begin("writing images", plan->images.count);
    bool ok = parallel_run(write_one, &job, plan->images.count, error);
    for (size_t i = 0; i < PARALLEL_MAX_WORKERS; i++) {
        if (job.workers[i].writer)
            image_writer_destroy(job.workers[i].writer);
        free(job.workers[i].path.items);
    }
    source_files_free(&job.source_files);
    return ok;
}

bool image_store_list_compilations(const struct image_store *store, const struct analysis *analysis,
                                   struct error *error)
{
    const char *path = store->directory.path;
    if (!path)
        return true;
    int fd = output_directory_add(&store->directory, COMPILATION_LIST_NAME, error);
    if (fd < 0)
        return false;
    bool ok = compilation_list_write(analysis, fd, path, error);
    return close(fd) && ok ? FAIL_SYSTEM(error, path, "write") : ok;
}

bool image_store_sync(const struct image_store *store, struct error *error)
{
    const struct output_directory *directory = &store->directory;
    if (store->syncs_singly)
        return output_directory_sync(directory, error);
    return !directory->path || syncfs(directory->fd) == 0 ||
           FAIL_SYSTEM(error, directory->path, "write");
}

void image_store_keep(struct image_store *store)
{
    if (store->directory.path)
        output_directory_keep(&store->directory);
}

void image_store_close(struct image_store *store)
{
    output_directory_close(&store->directory);
    free(store->parent);
    free(store->recorded_path);
}

void image_store_fill_cache(const struct image_store *store, const struct plan *plan,
                            struct warnings *warnings)
{
    ARRAY_FOR_EACH(planned, &plan->images) {
        char *path = string_format("%s/%s", store->directory.path, planned->name);
        struct build_id id = build_id_from(planned->image.build_id, IMAGE_BUILD_ID_SIZE);
        struct error error;
        if (!build_id_cache_link(path, &id, &error))
            warnings_add(warnings, &warning_cache_not_filled, NULL, NO_OFFSET, "%s", error.message);
        free(path);
    }
}
