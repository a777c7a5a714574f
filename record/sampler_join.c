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

/* The table of features follows the records, so it is taken away while they grow. */
struct addition {
    struct perfdata_header header;
    uint64_t features[PERFDATA_FEATURE_COUNT / 64];
    uint8_t table[LARGEST_FEATURE_TABLE];
    size_t table_size;
};

static uint64_t end_of_records(const struct perfdata_header *header)
{
    return header->data.offset + header->data.size;
}

/* The new table is that of `model`, which has the header `modelled`. */
static bool begin_addition(struct addition *addition, int own, int model,
                           const struct perfdata_header *modelled)
{
    memcpy(addition->features, modelled->features, sizeof addition->features);
    addition->table_size = feature_table_size(modelled);
    if (!read_at(model, addition->table, addition->table_size, end_of_records(modelled)))
        return false;
    memset(addition->header.features, 0, sizeof addition->header.features);
    return file_write_at(own, &addition->header, sizeof addition->header, 0);
}

static bool end_addition(struct addition *addition, int own, bool is_written, uint64_t size)
{
    struct perfdata_header *header = &addition->header;
    header->data.size += is_written ? size : 0;
    if (file_write_at(own, addition->table, addition->table_size, end_of_records(header)))
        memcpy(header->features, addition->features, sizeof header->features);
    return file_write_at(own, header, sizeof *header, 0) && is_written;
}

static bool append(int own, struct perfdata_header header, int guest,
                   const struct perfdata_header *added)
{
    struct addition addition = {.header = header};
    return begin_addition(&addition, own, guest, added) &&
           end_addition(&addition, own,
                        copy_records(own, end_of_records(&header), guest, added->data),
                        added->data.size);
}

bool sampler_append(int own, const struct buffer *records)
{
    struct addition addition;
    return read_header(own, &addition.header) &&
           begin_addition(&addition, own, own, &addition.header) &&
           end_addition(
               &addition, own,
               file_write_at(own, records->items, records->count, end_of_records(&addition.header)),
               records->count);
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
