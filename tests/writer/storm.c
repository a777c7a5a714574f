/*
 * Four threads log functions whose every byte follows from their names.
 *
 *     storm write MICROSECONDS    is killed that long after its first record; 0: finishes
 *     storm verify DUMP           reads by perf's rules, and prints what it found
 */
#include <stdatomic.h>
#include <stdbool.h>

#include "jitdump/layout.h"
#include "tests/writer/host.h"

#define THREADS 4
#define FUNCTIONS_IF_NOT_KILLED 3000
#define MAX_CODE 700

static jitwriter *writer;
static atomic_uint *finished; /* for each thread, how many of its calls have returned */
static unsigned function_count = 100000;

static size_t make_code(unsigned thread, unsigned number, uint8_t code[MAX_CODE])
{
    size_t size = 1 + (number * 131 + thread * 17) % MAX_CODE;
    memset(code, (int)(1 + (number + thread) % 255), size);
    return size;
}

/* Some make a debug record look like an extension, with the magic in their low half. */
static uintptr_t address_of(unsigned thread, unsigned number)
{
    return number % 7 == 1 ? JITDUMP_EXTENSION_MAGIC : 0x10000000u * (thread + 1) + number * 1024;
}

static void write_functions(unsigned thread)
{
    static const struct jitwriter_inline_site site = {0, 1, "caller.src", "callee"};
    static const struct jitwriter_inline_range range = {0, 1, 1};
    for (unsigned number = 0; number < function_count; number++) {
        char name[32];
        uint8_t code[MAX_CODE];
        snprintf(name, sizeof name, "%u %u", thread, number);
        struct jitwriter_line line = {0, number + 1, 0, name};
        size_t has_tree = number % 3 == 2;
        CHECK_OK(jitwriter_add_function(
            writer,
            FUNCTION(name, AT(address_of(thread, number)), make_code(thread, number, code),
                     .read_from = code, .lines = &line, .line_count = number % 3 != 0,
                     .inline_sites = &site, .inline_site_count = has_tree, .inline_ranges = &range,
                     .inline_range_count = has_tree),
            NULL));
        atomic_store(&finished[thread], number + 1);
    }
}

static void write_dump(unsigned microseconds)
{
    finished = map_new_file("finished", THREADS * sizeof *finished);
    writer = open_writer(NULL);
    if (!microseconds)
        function_count = FUNCTIONS_IF_NOT_KILLED;
    start_threads(write_functions, THREADS);
    if (microseconds) {
        /* So that a late kill finds a large file on a busy machine too. */
        while (finished[0] <= microseconds / 16)
            sleep_microseconds(50);
        sleep_microseconds(microseconds);
        kill_this_process();
    }
    join_threads();
    CHECK_OK(jitwriter_close(writer));
}

struct verifier {
    unsigned found[THREADS];
    uint64_t loads, last_time, tree_address, debug_address;
    int32_t line;
};

static void verify_load(struct verifier *seen, const uint8_t *bytes)
{
    struct jitdump_load load;
    memcpy(&load, bytes, sizeof load);
    const char *name = (const char *)bytes + sizeof load;
    unsigned thread = (unsigned)(name[0] - '0'), number = (unsigned)strtoul(name + 1, NULL, 10);
    CHECK(thread < THREADS && number == seen->found[thread]++);

    uint8_t code[MAX_CODE];
    size_t size = make_code(thread, number, code);
    CHECK(load.code_size == size && load.record.size == sizeof load + strlen(name) + 1 + size);
    CHECK(memcmp(name + strlen(name) + 1, code, size) == 0);
    CHECK(load.code_address == address_of(thread, number) && load.code_index == ++seen->loads);
    CHECK(load.record.timestamp >= seen->last_time);
    CHECK(seen->tree_address == (number % 3 == 2 ? load.code_address : 0));
    CHECK(seen->debug_address == (number % 3 ? load.code_address : 0));
    CHECK(!seen->debug_address || seen->line == (int32_t)number + 1);
    seen->last_time = load.record.timestamp;
    seen->tree_address = seen->debug_address = 0;
}

static void verify_record(struct verifier *seen, const uint8_t *bytes, uint32_t id)
{
    struct jitdump_extension extension;
    memcpy(&extension, bytes, sizeof extension);
    if (id == JITDUMP_ID_LOAD) {
        verify_load(seen, bytes);
    } else if (id == JITDUMP_ID_DEBUG) {
        CHECK(!seen->debug_address);
        memcpy(&seen->debug_address, bytes + sizeof(struct jitdump_record), 8);
        memcpy(&seen->line, bytes + sizeof(struct jitdump_debug) + 8, 4);
    } else {
        CHECK(id == JITDUMP_ID_EXTENSION && !seen->debug_address && !seen->tree_address);
        if (extension.magic != JITDUMP_EXTENSION_MAGIC)
            return;
        CHECK(extension.record.size < 200);
        if (extension.subtype != JITDUMP_SUBTYPE_PRODUCER)
            memcpy(&seen->tree_address, bytes + sizeof extension, 8);
    }
}

static size_t read_whole(const char *path, uint8_t **bytes)
{
    FILE *file = fopen(path, "rb");
    CHECK(file && fseek(file, 0, SEEK_END) == 0);
    size_t size = (size_t)ftell(file);
    rewind(file);
    *bytes = malloc(size);
    CHECK(*bytes && fread(*bytes, 1, size, file) == size && fclose(file) == 0);
    return size;
}

static void verify_dump(const char *path)
{
    uint8_t *bytes, *counts;
    size_t size = read_whole(path, &bytes), offset = sizeof(struct jitdump_header);
    struct verifier seen = {0};
    struct jitdump_record record;
    for (; size - offset >= sizeof record; offset += record.size) {
        memcpy(&record, bytes + offset, sizeof record);
        if (record.size > size - offset)
            break;
        if (record.id == JITDUMP_ID_CLOSE) {
            CHECK(offset + sizeof record == size);
            continue;
        }
        CHECK(record.size >= sizeof(struct jitdump_extension));
        verify_record(&seen, bytes + offset, record.id);
    }

    unsigned returned[THREADS];
    CHECK(read_whole("finished", &counts) == sizeof returned);
    memcpy(returned, counts, sizeof returned);
    for (unsigned i = 0; i < THREADS; i++)
        CHECK(seen.found[i] == returned[i] || seen.found[i] == returned[i] + 1);
    bool is_cut = offset != size || seen.debug_address || seen.tree_address;
    printf("%llu %s\n", (unsigned long long)seen.loads, is_cut ? "cut" : "whole");
    free(bytes);
    free(counts);
}

int main(int argc, char **argv)
{
    CHECK(argc == 3);
    if (strcmp(argv[1], "write") == 0)
        write_dump((unsigned)strtoul(argv[2], NULL, 10));
    else
        verify_dump(argv[2]);
    return 0;
}
