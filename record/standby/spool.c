#include "record/standby/spool.h"

#include <fcntl.h>
#include <unistd.h>

#include "base/number.h"

#define NAME "standby"
#define SHORTEST_WAIT (100 * MILLISECOND) /* twice what the sampler usually takes */

bool spool_open(struct spool *spool, int folder)
{
    int fd = openat(folder, NAME, O_RDWR | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    unlinkat(folder, NAME, 0);
    *spool = (struct spool){.file = fd < 0 ? NULL : memory_require(fdopen(fd, "w+"))};
    return fd >= 0;
}

static void write_older(struct spool *spool, const struct ledger *ledger)
{
    struct buffer older = spool->older;
    for (struct cursor rest = cursor_over(older.items, older.count, false); rest.left;) {
        struct ticket ticket = {0};
        struct record record;
        cursor_copy(&rest, &ticket, sizeof ticket);
        record_frame(&rest, &record);
        if (!ferror(spool->file) && !ledger_is_stored(ledger, ticket))
            fwrite(record.bytes - sizeof ticket, sizeof ticket + record.size, 1, spool->file);
    }
    older.count = 0;
    spool->older = spool->newer;
    spool->newer = older;
}

struct buffer *spool_add(struct spool *spool, const struct ledger *ledger, struct ticket ticket)
{
    if (ticket.time > spool->newer_since + SHORTEST_WAIT) {
        write_older(spool, ledger);
        spool->newer_since = ticket.time;
    }
    buffer_bytes(&spool->newer, &ticket, sizeof ticket);
    return &spool->newer;
}

bool spool_rewind(struct spool *spool, const struct ledger *ledger)
{
    while (spool->older.count || spool->newer.count)
        write_older(spool, ledger);
    bool is_whole = fflush(spool->file) == 0 && !ferror(spool->file);
    rewind(spool->file);
    return is_whole;
}

bool spool_next(struct spool *spool, struct ticket *ticket, struct buffer *out)
{
    struct perfdata_record_header header;
    if (fread(ticket, sizeof *ticket, 1, spool->file) != 1 ||
        fread(&header, sizeof header, 1, spool->file) != 1)
        return false;
    buffer_bytes(out, &header, sizeof header);
    size_t rest = header.size - sizeof header;
    return fread(buffer_extend(out, rest), rest, 1, spool->file) == 1;
}

void spool_close(struct spool *spool)
{
    if (spool->file)
        fclose(spool->file);
    free(spool->older.items);
    free(spool->newer.items);
}
