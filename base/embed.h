#ifndef BASE_EMBED_H
#define BASE_EMBED_H

/* Defines a string that holds a file. The makefile must say that the object depends on it. */
#define EMBED(name, path)                                                                          \
    extern const char(name)[] __attribute__((visibility("hidden")));                               \
    __asm__(".pushsection .rodata\n.global " #name "\n.hidden " #name "\n" #name ":\n"             \
            ".incbin \"" path "\"\n.byte 0\n.popsection")

#endif
