#include "native/file_search.h"

#include <elfutils/libdwelf.h>
#include <errno.h>
#include <inttypes.h>
#include <zlib.h>

#include "base/files/file.h"
#include "native/build_id_cache.h"
#include "native/own_build_id.h"
#include "native/warning_kinds.h"
#include "perfdata/recorded_host.h"

#define SYSTEM_DEBUG_DIRECTORY "/usr/lib/debug"

/* What the recording's table of build-ids says of a path. */
struct recorded_path {
    struct build_id id;
    uint64_t inode;
    bool is_ambiguous; /* the path led to several files, and the table cannot say which is which */
};

/* What a file must be. */
struct wanted {
    struct build_id id;
    bool checks_inode;
    uint64_t inode;
    time_t latest_change;
    bool checks_crc;
    uint32_t crc;
    struct error mismatch; /* with the first file that was not it; otherwise an empty message */
};

static struct recorded_path *recorded_path(const struct file_search *search, const char *path)
{
    uint32_t number = string_set_find(&search->scan->processes.files.paths, path);
    return number == NO_INDEX ? NULL : &search->paths[number];
}

void file_search_init(struct file_search *search, const struct scan *scan,
                      const struct naming_options *options, struct warnings *warnings)
{
    const struct mapped_files *files = &scan->processes.files;
    *search = (struct file_search){
        scan, options, warnings,
        memory_zeroed(files->paths.strings.count + 1, sizeof(struct recorded_path))};
    ARRAY_FOR_EACH(file, &files->list) {
        struct recorded_path *path = recorded_path(search, file->path);
        if (!path || !file->identity.inode)
            continue;
        path->is_ambiguous |= path->inode && path->inode != file->identity.inode;
        path->inode = file->identity.inode;
    }
    struct cursor table = recording_feature(&scan->recording, PERFDATA_FEATURE_BUILD_ID);
    const char *name;
    for (struct build_id id; build_id_next_recorded(&table, &name, &id);) {
        struct recorded_path *path = recorded_path(search, name);
        if (!path)
            continue;
        path->is_ambiguous |= path->id.size && !build_id_equal(&path->id, &id);
        path->id = id;
    }
}

void file_search_free(struct file_search *search)
{
    free(search->paths);
}

static uint32_t crc_of(const struct elf_file *file)
{
    size_t size = 0;
    const char *bytes = elf_rawfile(file->elf, &size);
    return (uint32_t)crc32_z(0, (const Bytef *)bytes, size);
}

static bool is_wanted(const struct elf_file *file, const struct wanted *wanted, const char *path,
                      struct error *why)
{
    if (build_id_is_own(&wanted->id)) {
        struct build_id untouched = own_build_id_of(&file->status);
        return build_id_equal(&wanted->id, &file->build_id) ||
               build_id_equal(&wanted->id, &untouched) ||
               FAIL(why, path, NO_OFFSET, "was replaced or changed after it was mapped");
    }
    if (wanted->id.size && !build_id_equal(&wanted->id, &file->build_id))
        return FAIL(why, path, NO_OFFSET, "has build-id %s, but %s was recorded",
                    file->build_id.size ? build_id_text(&file->build_id).digits : "none",
                    build_id_text(&wanted->id).digits);
    if (wanted->checks_inode && ((wanted->inode && wanted->inode != file->status.st_ino) ||
                                 file->status.st_mtime > wanted->latest_change))
        return FAIL(why, path, NO_OFFSET,
                    "was replaced or changed, and the recording has no build-id to check it by");
    return !wanted->checks_crc || crc_of(file) == wanted->crc ||
           FAIL(why, path, NO_OFFSET, "has another checksum");
}

/* Frees `path`, which may be NULL. */
static bool try_path(char *path, struct wanted *wanted, struct elf_file *found)
{
    struct error why = {0};
    bool ok = path && elf_file_open(found, path, &why) && is_wanted(found, wanted, path, &why);
    if (!ok) {
        elf_file_close(found);
        if (!*wanted->mismatch.message && why.system_code != ENOENT && why.system_code != ENOTDIR)
            wanted->mismatch = why;
    }
    free(path);
    return ok;
}

/* Each directory of debug files in turn, and then NULL. Free the result. */
static char *debug_directory(const struct file_search *search, size_t index)
{
    const struct naming_options *options = search->options;
    size_t given = options->debug_directories.list.count;
    if (index < given)
        return string_copy(options->debug_directories.list.items[index]);
    if (index == given)
        return string_copy(SYSTEM_DEBUG_DIRECTORY);
    return index == given + 1 && options->root
               ? string_format("%s" SYSTEM_DEBUG_DIRECTORY, options->root)
               : NULL;
}

static bool try_build_id(const struct file_search *search, const char *suffix,
                         struct wanted *wanted, struct elf_file *found)
{
    bool ok = false;
    char *directory;
    for (size_t i = 0; !ok && wanted->id.size && (directory = debug_directory(search, i)); i++) {
        ok = try_path(build_id_path(&wanted->id, directory, suffix), wanted, found);
        free(directory);
    }
    return ok;
}

/* The user vouches for what is under the root, unless a build-id says otherwise. */
static bool try_root(const struct file_search *search, const char *path, struct wanted *wanted,
                     struct elf_file *found)
{
    struct wanted vouched = *wanted;
    vouched.checks_inode = false;
    if (build_id_is_own(&wanted->id))
        vouched.id.size = 0;
    bool ok = search->options->root &&
              try_path(string_format("%s/%s", search->options->root, path), &vouched, found);
    wanted->mismatch = vouched.mismatch;
    return ok;
}

/* Where an image is if its folder was moved, or renamed, along with the recording. */
static char *beside_recording(const struct recording *recording, const char *path)
{
    const char *rest = NULL;
    for (const char *next = path; (next = strstr(next, ".images/")); next++)
        rest = next;
    return rest ? string_format("%s%s", recording->name, rest) : NULL;
}

/* Where it is if the recording alone was renamed too. */
static char *in_folder_of(const struct recording *recording, const char *path)
{
    char *parent = beside_recording(recording, path);
    if (!parent)
        return NULL;
    const char *rest = path + strlen(path) - (strlen(parent) - strlen(recording->name));
    while (rest > path && rest[-1] != '/')
        rest--;
    char *folder = path_directory(recording->name);
    char *joined = string_format("%s/%s", folder, rest);
    free(folder);
    free(parent);
    return joined;
}

static bool find_vdso(const struct file_search *search, struct wanted *wanted,
                      struct elf_file *found)
{
    if (try_path(build_id_cache_path(&wanted->id, "vdso"), wanted, found))
        return true;
    if (elf_file_open_vdso(found) &&
        (wanted->id.size
             ? build_id_equal(&wanted->id, &found->build_id)
             : recorded_under_this_kernel(&search->scan->recording) ||
                   recorded_since_boot(&search->scan->recording, search->scan->last_time)))
        return true;
    elf_file_close(found);
    return false;
}

static bool find_file(const struct file_search *search, const struct mapped_file *mapped,
                      uint32_t pid, struct wanted *wanted, struct elf_file *found)
{
    const char *path = mapped->path;
    if (try_root(search, path, wanted, found) || try_path(string_copy(path), wanted, found))
        return true;
    /* The process may still be running, in a container. */
    struct wanted quietly = *wanted;
    if ((wanted->id.size || wanted->inode) &&
        try_path(string_format("/proc/%" PRIu32 "/root%s", pid, path), &quietly, found))
        return true;
    if (!wanted->id.size || wanted->checks_inode)
        return false;
    return try_path(beside_recording(&search->scan->recording, path), wanted, found) ||
           try_path(in_folder_of(&search->scan->recording, path), wanted, found) ||
           try_path(build_id_cache_path(&wanted->id, "elf"), wanted, found) ||
           try_build_id(search, "", wanted, found);
}

bool file_search_mapped(const struct file_search *search, const struct mapped_file *mapped,
                        uint32_t pid, struct elf_file *found)
{
    const struct file_identity *identity = &mapped->identity;
    struct wanted wanted = {
        .id = build_id_from(identity->build_id, identity->build_id_size),
        .inode = identity->inode,
        .latest_change = search->scan->recording.files.items->st_mtime,
    };
    const struct recorded_path *recorded = recorded_path(search, mapped->path);
    if (!wanted.id.size && recorded) {
        wanted.id = recorded->id;
        wanted.checks_inode = !recorded->id.size || recorded->is_ambiguous;
    }
    *found = (struct elf_file){0};
    bool is_vdso = strcmp(mapped->path, "[vdso]") == 0;
    if (!is_vdso && *mapped->path == '[')
        return false;
    if (is_vdso ? find_vdso(search, &wanted, found)
                : find_file(search, mapped, pid, &wanted, found))
        return true;
    if (*wanted.mismatch.message)
        warnings_add(search->warnings, &warning_binary_differs, NULL, NO_OFFSET, "%s",
                     wanted.mismatch.message);
    else
        warnings_add(search->warnings,
                     mapped->kind == MEMORY_IMAGE ? &warning_image_missing
                                                  : &warning_binary_missing,
                     mapped->path, NO_OFFSET, "has samples, but was not found");
    return false;
}

static bool try_debug_link(const struct file_search *search, const char *home, const char *name,
                           struct wanted *wanted, struct elf_file *found)
{
    const char *root = search->options->root ? search->options->root : "";
    bool ok = try_path(string_format("%s%s/%s", root, home, name), wanted, found) ||
              try_path(string_format("%s%s/.debug/%s", root, home, name), wanted, found);
    char *directory;
    for (size_t i = 0; !ok && (directory = debug_directory(search, i)); i++) {
        ok = try_path(string_format("%s%s/%s", directory, home, name), wanted, found) ||
             try_path(string_format("%s/%s", directory, name), wanted, found);
        free(directory);
    }
    return ok;
}

bool file_search_debug(const struct file_search *search, const struct elf_file *binary,
                       const char *path, struct elf_file *found)
{
    struct wanted wanted = {.id = binary->build_id};
    *found = (struct elf_file){0};
    if (try_build_id(search, ".debug", &wanted, found) ||
        try_path(build_id_cache_path(&wanted.id, "debug"), &wanted, found))
        return true;
    const char *name = dwelf_elf_gnu_debuglink(binary->elf, &wanted.crc);
    if (!name)
        return false;
    wanted.checks_crc = true;
    if (build_id_is_own(&wanted.id))
        wanted.id = (struct build_id){0};
    char *home = path_directory(path);
    bool ok = try_debug_link(search, home, path_base(name), &wanted, found);
    free(home);
    return ok;
}

/* Where `path` leads from the directory that `file` really is in, or NULL. Free the result. */
static char *relative_to(const struct elf_file *file, const char *path)
{
    char *real = file->path ? realpath(file->path, NULL) : NULL;
    if (!real)
        return NULL;
    char *home = path_directory(real);
    char *joined = string_format("%s/%s", home, path);
    free(home);
    free(real);
    return joined;
}

bool file_search_shared_debug(const struct file_search *search, const struct elf_file *holder,
                              const struct build_id *id, const char *path, struct elf_file *found)
{
    struct wanted wanted = {.id = *id};
    *found = (struct elf_file){0};
    if (try_build_id(search, ".debug", &wanted, found))
        return true;
    if (*path != '/')
        return try_path(relative_to(holder, path), &wanted, found);
    return try_root(search, path, &wanted, found) || try_path(string_copy(path), &wanted, found);
}
