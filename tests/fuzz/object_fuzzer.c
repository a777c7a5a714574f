/* The input is the address of some code, then an ELF object that describes it. */
#include "base/buffer.h"
#include "tests/fuzz/functions.h"
#include "tests/fuzz/harness.h"

#define FUNCTIONS 3u
#define CODE_SIZE 96u

static void write_dump(uint64_t address, struct cursor elf)
{
    struct buffer out = {0};
    struct jitdump_header header = {JITDUMP_MAGIC, 1, sizeof header, 62, .pid = 1};
    buffer_bytes(&out, &header, sizeof header);
    struct jitdump_object object = {
        .extension = {{JITDUMP_ID_EXTENSION, (uint32_t)(sizeof object + elf.left), 1},
                      JITDUMP_EXTENSION_MAGIC,
                      JITDUMP_SUBTYPE_OBJECT,
                      JITDUMP_EXTENSION_VERSION},
        .load_count = FUNCTIONS,
        .object_size = elf.left,
    };
    buffer_bytes(&out, &object, sizeof object);
    buffer_bytes(&out, elf.next, elf.left);
    static const char name_and_code[2 + CODE_SIZE] = "f";
    for (uint64_t i = 0; i < FUNCTIONS; i++, address += CODE_SIZE) {
        struct jitdump_load load = {
            .record = {JITDUMP_ID_LOAD, sizeof load + sizeof name_and_code, 1},
            .pid = 1,
            .vma = address,
            .code_address = address,
            .code_size = CODE_SIZE,
            .code_index = i};
        buffer_bytes(&out, &load, sizeof load);
        buffer_bytes(&out, name_and_code, sizeof name_and_code);
    }
    harness_write_file("jit-1.dump", out.items, out.count);
    free(out.items);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    struct cursor input = cursor_over(bytes, size, HOST_IS_BIG_ENDIAN);
    uint64_t address = cursor_u64(&input) & INT64_MAX;
    if (input.overrun)
        return 0;
    harness_begin();
    write_dump(address, input);
    struct error error;
    struct dump *dump = dump_open("jit-1.dump", &(struct dump_options){0}, &error);
    REQUIRE(dump && dump->loads.count == FUNCTIONS);
    functions_require_sound(dump);
    dump_close(dump);
    return 0;
}
