#ifndef TESTS_BRIDGES_GDB_INTERFACE_H
#define TESTS_BRIDGES_GDB_INTERFACE_H

#include <stdint.h>

struct entry {
    struct entry *volatile next, *previous;
    const void *object;
    uint64_t size;
};

struct gdb_interface {
    void (*add)(struct entry *entry);
    void (*drop)(struct entry *entry);
};

extern const struct gdb_interface gdb_interface;

#endif
