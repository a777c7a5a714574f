/*
 * A loaded file's build-id, read through /proc, since the host may unload it at any moment. Closing
 * the file itself would end the host's locks on it, and the loader's list is not safe across
 * fork().
 */
#include <elf.h>
#include <fcntl.h>
#include <link.h>
#include <string.h>
#include <unistd.h>

#include "libjitsampler/system.h"
#include "perfdata/layout.h"

#define MOST_SEGMENTS 32u
#define NOTES_READ 512u /* linkers put the id among the first */

static bool read_at(int memory, uint64_t address, void *bytes, size_t size)
{
    return pread64(memory, bytes, size, (off64_t)address) == (ssize_t)size;
}

static size_t padded(size_t size, size_t alignment)
{
    return (size + alignment - 1) / alignment * alignment;
}

static size_t find_in_notes(int memory, uint64_t bias, const ElfW(Phdr) * segment, uint8_t *id)
{
    uint8_t notes[NOTES_READ];
    size_t size = segment->p_filesz < sizeof notes ? segment->p_filesz : sizeof notes;
    size_t alignment = segment->p_align == 8 ? 8 : 4;
    if (!read_at(memory, bias + segment->p_vaddr, notes, size))
        return 0;
    ElfW(Nhdr) note;
    for (size_t at = 0; at + sizeof note <= size;) {
        memcpy(&note, notes + at, sizeof note);
        if (note.n_namesz > size || note.n_descsz > size)
            break;
        const uint8_t *name = notes + at + sizeof note;
        size_t value = padded(at + sizeof note + note.n_namesz, alignment);
        if (value + note.n_descsz <= size && note.n_type == NT_GNU_BUILD_ID &&
            note.n_descsz <= PERFDATA_BUILD_ID_SIZE && note.n_namesz == sizeof ELF_NOTE_GNU &&
            memcmp(name, ELF_NOTE_GNU, sizeof ELF_NOTE_GNU) == 0) {
            memcpy(id, notes + value, note.n_descsz);
            return note.n_descsz;
        }
        at = padded(value + note.n_descsz, alignment);
    }
    return 0;
}

static size_t find_in_file(int memory, uint64_t start, uint8_t *id)
{
    ElfW(Ehdr) header;
    ElfW(Phdr) segments[MOST_SEGMENTS];
    if (!read_at(memory, start, &header, sizeof header) ||
        memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_phentsize != sizeof *segments)
        return 0;
    size_t count = header.e_phnum < MOST_SEGMENTS ? header.e_phnum : MOST_SEGMENTS;
    if (!read_at(memory, start + header.e_phoff, segments, count * sizeof *segments))
        return 0;
    size_t first = 0;
    while (first < count && segments[first].p_type != PT_LOAD)
        first++;
    size_t size = 0;
    for (size_t i = 0; i < count && first < count && !size; i++)
        if (segments[i].p_type == PT_NOTE)
            size = find_in_notes(memory, start - segments[first].p_vaddr + segments[first].p_offset,
                                 &segments[i], id);
    return size;
}

size_t jsmp_read_build_id(uint64_t file_start, uint8_t *id)
{
    int memory = open("/proc/thread-self/mem", O_RDONLY | O_CLOEXEC);
    if (memory < 0)
        return 0;
    size_t size = find_in_file(memory, file_start, id);
    close(memory);
    return size;
}
