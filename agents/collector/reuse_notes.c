#include "agents/collector/reuse_notes.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agents/collector/run.h"

static struct reuse_table *_Atomic table;

void reuse_notes_prepare(void)
{
    if (table)
        return;
    int before = errno;
    char name[sizeof NOTE_REUSE_TABLE "4294967295"];
    snprintf(name, sizeof name, NOTE_REUSE_TABLE "%u", (unsigned)geteuid());
    struct reuse_table *none = NULL, *mapped = run_map_note(name, sizeof *mapped);
    if (mapped && !atomic_compare_exchange_strong(&table, &none, mapped))
        munmap(mapped, sizeof *mapped);
    errno = before;
}

static bool add_to_table(const struct reused_memory *notes, size_t count, uint64_t most)
{
    struct reuse_table *mapped = table;
    if (!mapped)
        return false;
    uint64_t first = mapped->taken;
    do {
        if (first > most - count)
            return false;
    } while (!atomic_compare_exchange_weak(&mapped->taken, &first, first + count));
    memcpy(&mapped->entries[first], notes, count * sizeof *notes);
    return true;
}

/* Half of the table is kept for the moments in which the file cannot be written. */
void reuse_notes_add(const struct reused_memory *notes, size_t count)
{
    char name[sizeof NOTE_REUSED_MEMORY "4294967295"];
    if (add_to_table(notes, count, REUSE_TABLE_ENTRIES / 2))
        return;
    snprintf(name, sizeof name, NOTE_REUSED_MEMORY "%u", (unsigned)geteuid());
    if (run_add_to_note(name, notes, count * sizeof *notes) ||
        add_to_table(notes, count, REUSE_TABLE_ENTRIES))
        return;
    if (table)
        table->lost += count;
    else
        run_leave_note(NOTE_REUSE_LOST);
}
