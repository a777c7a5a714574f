#include "agents/collector/reuse_notes.h"

#include <errno.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

#include "agents/collector/run.h"
#include "agents/monotonic.h"

static struct reuse_table *_Atomic table;
static atomic_size_t capacity; /* of the table, in entries */

void reuse_notes_prepare(void)
{
    if (table)
        return;
    int before = errno;
    char name[sizeof NOTE_REUSE_TABLE "4294967295"];
    snprintf(name, sizeof name, NOTE_REUSE_TABLE "%u", (unsigned)geteuid());
    size_t size = sizeof *table;
    struct reuse_table *none = NULL, *mapped = run_map_note(name, &size);
    if (mapped && atomic_compare_exchange_strong(&table, &none, mapped))
        capacity = (size - offsetof(struct reuse_table, entries)) / sizeof *mapped->entries;
    else if (mapped)
        munmap(mapped, size);
    errno = before;
}

static bool add_to_table(const struct reused_memory *notes, size_t count, uint64_t most)
{
    struct reuse_table *mapped = table;
    if (!mapped)
        return false;
    uint64_t first = mapped->taken;
    do {
        if (first > most || count > most - first)
            return false;
    } while (!atomic_compare_exchange_weak(&mapped->taken, &first, first + count));
    memcpy(&mapped->entries[first], notes, count * sizeof *notes);
    return true;
}

/* Half of the table is kept for the moments in which the file cannot be written. */
void reuse_notes_add(const struct reused_memory *notes, size_t count)
{
    char name[sizeof NOTE_REUSED_MEMORY "4294967295"];
    if (add_to_table(notes, count, capacity / 2))
        return;
    snprintf(name, sizeof name, NOTE_REUSED_MEMORY "%u", (unsigned)geteuid());
    if (run_add_to_note(name, notes, count * sizeof *notes) || add_to_table(notes, count, capacity))
        return;
    if (table)
        table->lost += count;
    else
        run_leave_note(NOTE_REUSE_LOST);
}

/* The kernel's report of this page tells which process wrote the note, in any pid namespace. */
void reuse_notes_end_names(void)
{
    struct reused_memory note = {
        .pid = (uint64_t)getpid(), .end = REUSED_EVERYWHERE, .unmapped = nanoseconds_now()};
    void *page = mmap(NULL, 1, PROT_READ | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    note.start = page == MAP_FAILED ? 0 : (uintptr_t)page;
    note.executable = nanoseconds_now();
    reuse_notes_add(&note, 1);
}
