#include "record/sampler_join.h"

#include <string.h>
#include <unistd.h>

#include "base/files/file.h"
#include "perfdata/layout.h"

#define PIECE_SIZE (128u << 10) /* more than any record */
#define LARGEST_FEATURE_TABLE (PERFDATA_FEATURE_COUNT * sizeof(struct perfdata_section))

static bool read_at(int fd, void *bytes, size_t size, uint64_t offset)
{
    return pread(fd, bytes, size, (off_t)offset) == (ssize_t)size;
}

static bool read_header(int fd, struct perfdata_header *header)
{
    return read_at(fd, header, sizeof *header, 0) && header->magic == PERFDATA_MAGIC &&
           header->data.offset <= PIECE_SIZE;
}

static size_t whole_records(const uint8_t *bytes, size_t size)
{
    size_t used = 0;
    for (struct perfdata_record_header record; size - used >= sizeof record; used += record.size) {
        memcpy(&record, bytes + used, sizeof record);
        if (record.size < sizeof record || record.size > size - used)
            break;
    }
    return used;
}

static bool copy_records(int own, uint64_t place, int guest, struct perfdata_section data)
{
    uint8_t piece[PIECE_SIZE];
    for (uint64_t done = 0; done < data.size;) {
        size_t size = data.size - done < sizeof piece ? (size_t)(data.size - done) : sizeof piece;
        if (!read_at(guest, piece, size, data.offset + done))
            return false;
        size = whole_records(piece, size);
        if (!size || !file_write_at(own, piece, size, place + done))
            return false;
        done += size;
    }
    return true;
}

/* Makes `own` a recording like `guest`, with no records. */
static bool copy_start(int own, int guest, struct perfdata_header header)
{
    uint8_t piece[PIECE_SIZE];
    size_t size = (size_t)header.data.offset;
    if (!read_at(guest, piece, size, 0))
        return false;
    header.data.size = 0;
    memset(header.features, 0, sizeof header.features);
    memcpy(piece, &header, sizeof header);
    memset(piece + sizeof header, 0, sizeof(uint64_t)); /* the sampler's own CPU time */
    return file_write_at(own, piece, size, 0);
}

/* The header's bitmap is clear while the table is being overwritten. */
static size_t feature_table_size(const struct perfdata_header *header)
{
    size_t count = 0;
    for (size_t i = 0; i < sizeof header->features / sizeof *header->features; i++)
        count += (size_t)__builtin_popcountll(header->features[i]);
    return count * sizeof(struct perfdata_section);
}

static bool append(int own, struct perfdata_header header, int guest,
                   const struct perfdata_header *added)
{
    uint8_t table[LARGEST_FEATURE_TABLE];
    size_t table_size = feature_table_size(added);
    uint64_t end = header.data.offset + header.data.size;
    memset(header.features, 0, sizeof header.features);
    if (!read_at(guest, table, table_size, added->data.offset + added->data.size) ||
        !file_write_at(own, &header, sizeof header, 0))
        return false;
    bool copied = copy_records(own, end, guest, added->data);
    header.data.size += copied ? added->data.size : 0;
    if (file_write_at(own, table, table_size, header.data.offset + header.data.size))
        memcpy(header.features, added->features, sizeof header.features);
    return file_write_at(own, &header, sizeof header, 0) && copied;
}

static bool have_same_event(int own, const struct perfdata_header *header, int guest)
{
    struct perfdata_attr first;
    struct perfdata_attr second;
    if (!read_at(own, &first, sizeof first, header->attrs.offset) ||
        !read_at(guest, &second, sizeof second, header->attrs.offset))
        return false;
    second.sample_period = first.sample_period;
    return memcmp(&first, &second, sizeof first) == 0;
}

static bool add_own_cpu_time(int own, int guest)
{
    const uint64_t offset = sizeof(struct perfdata_header);
    uint64_t sum;
    uint64_t added;
    if (!read_at(own, &sum, sizeof sum, offset) || !read_at(guest, &added, sizeof added, offset))
        return false;
    sum += added;
    return file_write_at(own, &sum, sizeof sum, offset);
}

bool sampler_join(int own, int guest)
{
    struct perfdata_header header;
    struct perfdata_header added;
    if (lseek(guest, 0, SEEK_END) == 0)
        return true;
    return read_header(guest, &added) &&
           (lseek(own, 0, SEEK_END) != 0 || copy_start(own, guest, added)) &&
           read_header(own, &header) && header.data.offset == added.data.offset &&
           have_same_event(own, &header, guest) && append(own, header, guest, &added) &&
           add_own_cpu_time(own, guest);
}
