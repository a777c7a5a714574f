/* Removal, parts, patches, source text and room, on every platform. */
#include "tests/writer/host.h"

static const unsigned char bytes[64] = {1, 2, 3};

#define ADD(name, address, size, id, ...)                                                          \
    jitwriter_add_function(writer,                                                                 \
                           FUNCTION(name, AT(address), size, .read_from = bytes, __VA_ARGS__), id)

static void everything(void)
{
    static const char query[] = "SELECT a\nFROM t";
    static const struct jitwriter_line line = {0, 2, 0, "query 1"};
    jitwriter *writer = open_writer(NULL);
    uint64_t whole, cold, same, freed;
    CHECK_OK(jitwriter_add_source(writer, "query 1", query, strlen(query)));
    CHECK_OK(ADD("draft", 0x10000, 32, &whole, .lines = &line, .line_count = 1));
    CHECK_OK(ADD("draft.cold", 0x20000, 16, &cold, .part_of = whole));
    CHECK_OK(ADD("final", 0x10000, 32, &same, .patches = whole, .lines = &line, .line_count = 1));
    CHECK(same == whole && cold != whole);
    CHECK_OK(jitwriter_move(writer, whole, AT(0x30000)));
    CHECK_OK(add_named(writer, "freed", 0x40000, 8, &freed));
    CHECK_OK(jitwriter_remove(writer, freed));
    CHECK_OK(jitwriter_remove(writer, whole));
    CHECK_OK(jitwriter_close(writer));
}

static void bad_calls(void)
{
    jitwriter *writer = open_writer(NULL);
    uint64_t id, part, kept;
    CHECK_OK(jitwriter_remove(NULL, 1));
    CHECK_OK((jitwriter_remove)(NULL, 1));
    CHECK_OK(jitwriter_add_source(NULL, NULL, NULL, 0));
    CHECK_OK(jitwriter_remove(writer, 0));
    CHECK_FAILS(jitwriter_remove(writer, 1), ENOENT, "no function with the id 1");
    CHECK_FAILS(ADD("bad", 0x10000, 8, NULL, .part_of = 1), ENOENT, "no function");
    CHECK_OK(add_named(writer, "good", 0x10000, 8, &id));
    CHECK_OK(ADD("part", 0x20000, 8, &part, .part_of = id));
    CHECK_FAILS(ADD("bad", 0x10000, 8, NULL, .part_of = id, .patches = id), EINVAL, "not both");
    CHECK_FAILS(ADD("bad", 0x10008, 8, &kept, .patches = id), EINVAL, "lies elsewhere");
    CHECK(kept == id);
    CHECK_OK(jitwriter_remove(writer, id));
    CHECK_FAILS(jitwriter_remove(writer, id), ENOENT, "has been removed");
    CHECK_FAILS(jitwriter_move(writer, part, AT(0x30000)), ENOENT, "has been removed");
    CHECK_FAILS(ADD("bad", 0x10000, 8, NULL, .patches = id), ENOENT, "has been removed");
    CHECK_FAILS(jitwriter_add_source(writer, "", "text", 4), EINVAL, "no name");
    CHECK_FAILS(jitwriter_add_source(writer, "name", NULL, 4), EINVAL, "NULL");
    CHECK_FAILS(jitwriter_add_source(writer, "name", "text", (64u << 20) + 1), E2BIG, "limit");
    CHECK_OK(jitwriter_close(writer));
}

static void paused(void)
{
    jitwriter *writer = open_writer(NULL);
    uint64_t id, part;
    CHECK_OK(add_named(writer, "freed", 0x10000, 8, &id));
    CHECK_OK(ADD("part", 0x20000, 8, &part, .part_of = id));
    CHECK_OK(jitwriter_pause(writer));
    CHECK_OK(jitwriter_add_source(writer, "dropped", "text", 4));
    CHECK_OK(jitwriter_move(writer, part, AT(0x30000)));
    CHECK_OK(jitwriter_remove(writer, id));
    CHECK_OK(jitwriter_resume(writer));
    CHECK_OK(jitwriter_close(writer));
}

static jitwriter *paused_between_two_functions(void)
{
    jitwriter *writer = open_writer(NULL);
    CHECK_OK(add_named(writer, "low", 0x10000, 8, NULL));
    CHECK_OK(add_named(writer, "high", 0x900000, 8, NULL));
    CHECK_OK(jitwriter_pause(writer));
    CHECK_OK(add_named(writer, "above", 0x900008, 8, NULL));
    return writer;
}

static void gaps(void)
{
    static const struct jitwriter_line outside = {64, 1, 0, "file"};
    jitwriter *writer = paused_between_two_functions();
    CHECK_OK(add_named(writer, "dropped", 0x10004, 16, NULL));
    CHECK_OK(ADD("patch", 0x900000, 8, NULL, .patches = 2));
    CHECK_OK(jitwriter_move(writer, 1, AT(0x20000)));
    CHECK_OK(jitwriter_resume(writer));
    CHECK_FAILS(ADD("bad", 0x30000, 8, NULL, .lines = &outside, .line_count = 1), EINVAL, "lines");
    CHECK_OK(jitwriter_close(writer));
}

static void never_resumed(void)
{
    static const uintptr_t places[] = {0x10000, 0x200000, 0x400000, 0x200100, 0x600000, 0x600020};
    jitwriter *writer = paused_between_two_functions();
    for (size_t i = 0; i < COUNT(places); i++)
        CHECK_OK(add_named(writer, "dropped", places[i], 8, NULL));
    fflush(NULL);
    _Exit(0);
}

static void countless_gaps(void)
{
    jitwriter *writer = paused_between_two_functions();
    for (unsigned i = 0; i < 300000; i++)
        CHECK_OK(add_named(writer, "dropped", 0x10000, 8, NULL));
    CHECK_OK(add_named(writer, "last", 0x900000, 8, NULL));
    CHECK_OK(jitwriter_close(writer));
}

/* Each function claims room after itself, whatever lies there. */
static void false_room(void)
{
    /* A CIE of version 1 that defines the CFA, and a template FDE for 16 bytes. */
    static const struct {
        uint32_t cie_length, cie_id;
        uint8_t cie[8];
        uint32_t fde_length, cie_pointer;
        uintptr_t start, size;
    } frame = {12, 0, {1, 0, 1, 0x7c, 14, 0x0c, 13, 0}, 4 + 2 * sizeof(void *), 20, 0, 16};
#define WITH_ROOM .eh_frame = &frame, .eh_frame_size = sizeof frame, .room_after = 1000
    jitwriter *writer = open_writer(NULL);
    uint64_t neighbour;
    CHECK_OK(add_named(writer, "first", 0x10040, 16, NULL));
    CHECK_OK(ADD("crowded", 0x10000, 16, NULL, WITH_ROOM));
    for (uintptr_t address = 0x100000; address < 0x200000; address += 0x400)
        CHECK_OK(ADD("spaced", address, 16, &neighbour, WITH_ROOM));
    CHECK_OK(ADD("crowded", 0x100000 - 16, 16, NULL, WITH_ROOM));
    CHECK_OK(jitwriter_move(writer, neighbour, AT(0x20010)));
    CHECK_OK(ADD("crowded", 0x20000, 16, NULL, WITH_ROOM));
    CHECK_OK(ADD("spaced", 0x200000 - 0x410, 16, NULL, WITH_ROOM));
    CHECK_OK(jitwriter_remove(writer, neighbour));
    CHECK_OK(ADD("spaced", 0x20000, 16, NULL, WITH_ROOM));
    CHECK_OK(jitwriter_close(writer));
}

int main(int argc, char **argv)
{
    static const struct scenario scenarios[] = {
        {"everything", everything},
        {"bad-calls", bad_calls},
        {"paused", paused},
        {"gaps", gaps},
        {"never-resumed", never_resumed},
        {"countless-gaps", countless_gaps},
        {"false-room", false_room},
    };
    return run_scenario(scenarios, COUNT(scenarios), argc == 2 ? argv[1] : NULL);
}
