/* Runs three functions at one address, each with a frame of another size. For x86-64. */
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#include "jitwriter.h"

#define ROUNDS 60000000u

static volatile unsigned long sink;

__attribute__((noinline)) static void spin(void)
{
    for (unsigned i = 0; i < ROUNDS; i++)
        sink += i;
}

static int generate(jitwriter *writer, unsigned char *place, unsigned char frame_size)
{
    /* sub rsp, SIZE; call rdi; add rsp, SIZE; ret */
    const unsigned char code[] = {0x48, 0x83, 0xec, frame_size, 0xff, 0xd7,
                                  0x48, 0x83, 0xc4, frame_size, 0xc3};
    const struct jitwriter_unwind_step steps[] = {{4, JITWRITER_STEP_GROW, 0, frame_size},
                                                  {10, JITWRITER_STEP_FRAME_GONE, 0, 0}};
    char name[32];
    snprintf(name, sizeof name, "frame of %d", frame_size);
    memcpy(place, code, sizeof code);
    struct jitwriter_function function = {.struct_size = sizeof function,
                                          .name = name,
                                          .code = place,
                                          .size = sizeof code,
                                          .unwind_steps = steps,
                                          .unwind_step_count = 2};
    return jitwriter_add_function(writer, &function, NULL);
}

int main(void)
{
    jitwriter *writer;
    void *place =
        mmap(NULL, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (place == MAP_FAILED || jitwriter_open(&writer, NULL) != 0)
        return 1;
    void (*generated)(void (*)(void));
    memcpy(&generated, &place, sizeof generated);
    for (unsigned char frame_size = 8; frame_size < 120; frame_size += 48) {
        if (generate(writer, place, frame_size) != 0)
            return 1;
        generated(spin);
    }
    return jitwriter_close(writer) != 0;
}
