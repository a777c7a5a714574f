#include "perfdata/unsampled.h"

#include <unistd.h>

#include "base/files/file.h"

#define TAG UINT64_C(0x316c706d61736e55) /* "Unsampl1" when little-endian */
#define LONGEST_ARCHITECTURE 1024u
/* Less than either is within what sampling itself rounds away. */
#define NOTABLE_PERCENT 2u
#define NOTABLE_TIME UINT64_C(40000000)

bool unsampled_is_notable(struct unsampled unsampled)
{
    uint64_t all = unsampled.missed_time + unsampled.sampled_time;
    return unsampled.missed_time >= NOTABLE_TIME &&
           unsampled.missed_time >= all / 100 * NOTABLE_PERCENT;
}

struct unsampled unsampled_read(const struct recording *recording)
{
    struct cursor feature = recording_feature(recording, PERFDATA_FEATURE_ARCH);
    cursor_take(&feature, cursor_u32(&feature));
    bool is_tagged = cursor_u64(&feature) == TAG;
    struct unsampled found = {.missed_time = cursor_u64(&feature)};
    found.sampled_time = cursor_u64(&feature);
    found.cause = cursor_string(&feature);
    return is_tagged && !feature.overrun ? found : (struct unsampled){.cause = ""};
}

static bool read_at(int fd, void *bytes, uint64_t size, uint64_t offset)
{
    return pread(fd, bytes, (size_t)size, (off_t)offset) == (ssize_t)size;
}

/* The table of features lies just after the records. 0 if there is no such entry. */
static uint64_t find_table_entry(int fd)
{
    struct perfdata_header header;
    if (!read_at(fd, &header, sizeof header, 0) || header.magic != PERFDATA_MAGIC ||
        header.size != sizeof header || !header.data.size)
        return 0;
    unsigned long present;
    memcpy(&present, header.features, sizeof present);
    const unsigned long wanted = 1ul << PERFDATA_FEATURE_ARCH;
    size_t earlier = (size_t)__builtin_popcountl(present & (wanted - 1));
    return present & wanted ? header.data.offset + header.data.size + earlier * sizeof header.data
                            : 0;
}

bool unsampled_store(int fd, struct unsampled unsampled)
{
    uint64_t entry = find_table_entry(fd);
    struct perfdata_section place;
    if (!entry || !read_at(fd, &place, sizeof place, entry) || place.size > LONGEST_ARCHITECTURE)
        return false;
    struct buffer feature = {0};
    bool ok = read_at(fd, buffer_extend(&feature, (size_t)place.size), place.size, place.offset);
    buffer_u64(&feature, TAG);
    buffer_u64(&feature, unsampled.missed_time);
    buffer_u64(&feature, unsampled.sampled_time);
    buffer_string(&feature, unsampled.cause);
    buffer_align(&feature, sizeof(uint32_t));
    place = (struct perfdata_section){(uint64_t)lseek(fd, 0, SEEK_END), feature.count};
    ok = ok && file_write_at(fd, feature.items, feature.count, place.offset) &&
         file_write_at(fd, &place, sizeof place, entry);
    free(feature.items);
    return ok;
}
