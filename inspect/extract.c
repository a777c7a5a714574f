#include "inspect/extract.h"

#include <inttypes.h>
#include <unistd.h>

#include "base/files/output.h"
#include "base/files/output_directory.h"
#include "base/number_map.h"
#include "inject/image/image.h"

/* As perf names them, with a further number where a code index is repeated. */
static void choose_images(struct extraction *extraction)
{
    const struct dump *dump = extraction->dump;
    struct number_map uses = {0};
    ARRAY_FOR_EACH(load, &dump->loads) {
        uint64_t index = dump_load_code_index(dump, load);
        uint64_t use = ++*number_map_at(&uses, load->pid, index);
        dump_release_passed(dump, load);
        if (!load->size || dump_load_is_stand_in(load) ||
            !filter_takes_load(extraction->filter, dump, load))
            continue;
        char suffix[32] = "";
        if (use > 1)
            snprintf(suffix, sizeof suffix, "-%" PRIu64, use);
        *ARRAY_PUSH(&extraction->images) = (struct extracted){
            load, string_format("jitted-%" PRIu32 "-%" PRIu64 "%s.so", load->pid, index, suffix)};
    }
    number_map_free(&uses);
}

static bool write_image(const struct extraction *extraction, const struct extracted *one,
                        const struct output_directory *staging, struct image_writer *writer,
                        struct error *error)
{
    struct image image = {
        .dump = extraction->dump,
        .target = {target_of_dump(extraction->dump, "").machine, extraction->is_64_bit},
        .functions = &(struct image_function){one->load, one->load->address},
        .function_count = 1,
    };
    char *path = string_format("%s/%s", extraction->directory, one->file);
    int fd = -1;
    bool ok = !output_would_replace(path, &extraction->dump->status) ||
              FAIL(error, path, NO_OFFSET, "is the dump itself; name another directory");
    ok = ok && (fd = output_directory_add(staging, one->file, error)) >= 0 &&
         image_write(writer, &image, fd, path, error);
    if (fd >= 0 && close(fd) && ok)
        ok = FAIL_SYSTEM(error, path, "write");
    free(path);
    dump_release_passed(extraction->dump, one->load);
    return ok;
}

static bool publish(const struct extraction *extraction, const struct output_directory *staging,
                    struct error *error)
{
    ARRAY_FOR_EACH(one, &extraction->images)
        if (renameat(staging->fd, one->file, staging->parent_fd, one->file)) {
            char action[128];
            snprintf(action, sizeof action, "put %s in it", one->file);
            return FAIL_SYSTEM(error, extraction->directory, action);
        }
    return true;
}

bool extraction_run(struct extraction *extraction, struct warnings *warnings, struct error *error)
{
    choose_images(extraction);
    struct output_directory staging;
    bool ok = output_directory_create(&staging, extraction->directory, true, ".unfinished-",
                                      output_mode_for(&extraction->dump->status), error);
    struct image_writer *writer = image_writer_create(NULL, warnings);
    for (size_t i = 0; ok && i < extraction->images.count; i++)
        ok = write_image(extraction, &extraction->images.items[i], &staging, writer, error);
    image_writer_destroy(writer);
    ok =
        ok && dump_check_unchanged(extraction->dump, error) && publish(extraction, &staging, error);
    if (ok) {
        output_directory_keep(&staging);
        rmdir(staging.path);
    }
    output_directory_close(&staging);
    return ok;
}

void extraction_list(const struct extraction *extraction, struct listing *listing)
{
    listing_begin_list(listing, "images");
    ARRAY_FOR_EACH(one, &extraction->images) {
        listing_begin_row(listing, NULL, one->file);
        if (listing->json)
            listing_string(listing, "file", one->file);
        listing_address(listing, "address", one->load->address);
        listing_unsigned(listing, "code_size", one->load->size);
        listing_string(listing, "name", dump_load_name(extraction->dump, one->load));
        listing_end_row(listing);
    }
    listing_end_list(listing);
}

void extraction_free(struct extraction *extraction)
{
    ARRAY_FOR_EACH(one, &extraction->images)
        free(one->file);
    free(extraction->images.items);
}
