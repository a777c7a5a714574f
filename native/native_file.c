#include "native/native_file.h"

#include <elfutils/libdwelf.h>
#include <link.h>
#include <sys/auxv.h>
#include <sys/mman.h>
#include <zlib.h>

#include "base/files/file.h"
#include "native/build_id_cache.h"
#include "native/elf_writer.h"
#include "native/own_build_id.h"

const void *vdso_bytes(size_t *size)
{
    const ElfW(Ehdr) *header = (const void *)getauxval(AT_SYSINFO_EHDR);
    *size = header ? header->e_shoff + (size_t)header->e_shnum * header->e_shentsize : 0;
    return header;
}

static bool open_vdso(struct input *input)
{
    size_t size;
    const void *bytes = vdso_bytes(&size);
    *input = (struct input){.fd = memfd_create("vdso", MFD_CLOEXEC), .size = size};
    if (bytes && file_write(input->fd, bytes, size) && fstat(input->fd, &input->status) == 0)
        return true;
    input_close(input);
    return false;
}

static bool is_vdso(const char *path)
{
    return strcmp(path, VDSO_PATH) == 0;
}

bool native_file_open(struct native_file *file, const char *path)
{
    *file = (struct native_file){.path = path};
    struct error ignored;
    if (!(is_vdso(path)
              ? open_vdso(&file->input)
              : input_open(&file->input, path, INPUT_ANY_OWNER | INPUT_OWN_LINK, &ignored)))
        return false;
    elf_writer_initialize();
    file->elf = elf_begin(file->input.fd, ELF_C_READ, NULL);
    /* Without sections it has no names to keep. */
    if (elf_kind(file->elf) != ELF_K_ELF || !elf_nextscn(file->elf, NULL)) {
        native_file_close(file);
        return false;
    }
    file->id = build_id_from_elf(file->elf);
    if (!file->id.size)
        file->id = own_build_id_of(&file->input.status);
    return true;
}

void native_file_close(struct native_file *file)
{
    elf_end(file->elf);
    input_close(&file->input);
}

/* perf keeps a file by a hard link, which a rebuild in place overwrites too. */
static bool is_kept(const struct native_file *file, const struct build_id *id, const char *name)
{
    char *path = build_id_cache_path(id, name);
    struct native_file copy;
    bool kept = native_file_open(&copy, path);
    if (kept) {
        /* A stripped file has the id of the whole one, which is the one to keep. */
        kept = build_id_equal(&copy.id, id) && copy.input.size >= file->input.size &&
               (copy.input.status.st_ino != file->input.status.st_ino ||
                copy.input.status.st_dev != file->input.status.st_dev);
        native_file_close(&copy);
    }
    free(path);
    return kept;
}

/* `owner` is the file itself, or the one that it is the debug file of. */
static bool keep_as(const struct native_file *file, const struct native_file *owner,
                    const char *name, struct error *error)
{
    struct build_id id =
        build_id_from(owner->id.bytes, min_u64(owner->id.size, PERFDATA_BUILD_ID_SIZE));
    return is_kept(file, &id, name) ||
           build_id_cache_copy(&file->input, owner->path, &id, name, error);
}

static bool belongs_to(const struct native_file *debug, const struct native_file *file,
                       uint32_t crc)
{
    if (!build_id_is_own(&file->id))
        return build_id_equal(&debug->id, &file->id);
    /* Not from its own handle: libelf would then leak the sections that it has read. */
    Elf *whole = elf_begin(debug->input.fd, ELF_C_READ, NULL);
    size_t size = 0;
    const char *bytes = elf_rawfile(whole, &size);
    bool matches = crc32_z(0, (const Bytef *)bytes, size) == crc;
    elf_end(whole);
    return matches;
}

static bool keep_debug_file(const struct native_file *file, struct error *error)
{
    static const char *const folders[] = {"", ".debug/"};
    uint32_t crc;
    const char *name = dwelf_elf_gnu_debuglink(file->elf, &crc);
    char *home = path_directory(file->path);
    bool ok = true;
    for (size_t i = 0; ok && name && i < LENGTH_OF(folders); i++) {
        char *path = string_format("%s/%s%s", home, folders[i], path_base(name));
        struct native_file debug;
        if (strcmp(path, file->path) != 0 && native_file_open(&debug, path)) {
            ok = !belongs_to(&debug, file, crc) || keep_as(&debug, file, "debug", error);
            native_file_close(&debug);
        }
        free(path);
    }
    free(home);
    return ok;
}

bool native_file_keep(const struct native_file *file, struct error *error)
{
    if (is_vdso(file->path))
        return keep_as(file, file, "vdso", error);
    return keep_as(file, file, "elf", error) && keep_debug_file(file, error);
}
