/*
 * The unwinding builder for any CPU, and libdw's view of a table.
 *
 *     frames steps MACHINE SIZE [OFFSET KIND REGISTER AMOUNT]...   prints the unwinding record
 *     frames import FILE CODE SIZE EH_FRAME EH_FRAME_SIZE          the same, from offsets in FILE
 *     frames rows ELF [ADDRESS SIZE]...                            prints each function's rows
 */
#include <elfutils/libdw.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "libjitwriter/unwinding/unwind.h"
#include "tests/writer/host.h"

static size_t number(const char *word)
{
    return (size_t)strtoll(word, NULL, 0);
}

static int print_record(const struct jitwriter_function *function, size_t machine)
{
    struct jitw_buffer record;
    size_t room;
    jitw_buffer_init(&record);
    int error = jitw_put_unwind(&record, function, (enum jitw_machine)machine, &room);
    if (error)
        fputs(jitwriter_error(), stderr);
    else
        fwrite(record.bytes, 1, record.size, stdout);
    jitw_buffer_free(&record);
    return -error;
}

static int from_steps(char **words, size_t count)
{
    static struct jitwriter_unwind_step steps[1000];
    CHECK(count <= COUNT(steps));
    for (size_t i = 0; i < count; i++) {
        char **step = words + 2 + 4 * i;
        steps[i] =
            (struct jitwriter_unwind_step){(uint32_t)number(step[0]), (uint32_t)number(step[1]),
                                           (uint32_t)number(step[2]), (int32_t)number(step[3])};
    }
    return print_record(FUNCTION("f", AT(0x1000), number(words[1]), .unwind_steps = steps,
                                 .unwind_step_count = count),
                        number(words[0]));
}

static int from_file(char **words)
{
    int descriptor = open(words[0], O_RDONLY);
    const char *file =
        mmap(NULL, (size_t)lseek(descriptor, 0, SEEK_END), PROT_READ, MAP_PRIVATE, descriptor, 0);
    CHECK(file != MAP_FAILED);
    return print_record(FUNCTION("f", file + number(words[1]), number(words[2]),
                                 .eh_frame = file + number(words[3]),
                                 .eh_frame_size = number(words[4])),
                        JITW_MACHINE);
}

static void print_operations(FILE *out, const Dwarf_Op *operations, size_t count)
{
    for (size_t i = 0; i < count; i++)
        fprintf(out, "(%x %lld %lld)", operations[i].atom, (long long)operations[i].number,
                (long long)operations[i].number2);
}

static char *describe_row(Dwarf_CFI *table, Dwarf_Addr address)
{
    Dwarf_Frame *frame;
    if (dwarf_cfi_addrframe(table, address, &frame) != 0)
        return strdup("none");
    char *text;
    size_t length, count;
    Dwarf_Op *operations, storage[3];
    bool is_signal;
    FILE *out = open_memstream(&text, &length);
    int return_register = dwarf_frame_info(frame, NULL, NULL, &is_signal);
    fprintf(out, "ra=%d signal=%d cfa=", return_register, is_signal);
    CHECK_OK(dwarf_frame_cfa(frame, &operations, &count));
    print_operations(out, operations, count);
    for (int reg = 0; reg < 96; reg++) {
        CHECK_OK(dwarf_frame_register(frame, reg, storage, &operations, &count));
        if (count || !operations)
            fprintf(out, " r%d=%s", reg, count ? "" : "same");
        print_operations(out, operations, count);
    }
    fclose(out);
    free(frame);
    return text;
}

/* Asks about every byte, and prints the answers that differ from the one before. */
static int print_rows(char **words, size_t count)
{
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(open(words[0], O_RDONLY), ELF_C_READ_MMAP, NULL);
    Dwarf_CFI *table = dwarf_getcfi_elf(elf);
    CHECK(table != NULL);
    for (size_t i = 0; i < count; i++) {
        char *last = strdup("");
        for (size_t offset = 0; offset < number(words[2 + 2 * i]); offset++) {
            char *row = describe_row(table, number(words[1 + 2 * i]) + offset);
            if (strcmp(row, last) != 0)
                printf("%zu %s\n", offset, row);
            free(last);
            last = row;
        }
        free(last);
        puts("end");
    }
    dwarf_cfi_end(table);
    return elf_end(elf);
}

int main(int argc, char **argv)
{
    CHECK(argc >= 4);
    if (strcmp(argv[1], "steps") == 0)
        return from_steps(argv + 2, (size_t)(argc - 4) / 4);
    if (strcmp(argv[1], "import") == 0)
        return argc == 7 ? from_file(argv + 2) : 1;
    return print_rows(argv + 2, (size_t)(argc - 3) / 2);
}
