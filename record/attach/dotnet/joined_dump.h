/* One dump, made of the parts that a runtime wrote each time that it was told to start. */
#ifndef RECORD_ATTACH_DOTNET_JOINED_DUMP_H
#define RECORD_ATTACH_DOTNET_JOINED_DUMP_H

#include <stdint.h>

struct joined_dump {
    int fd; /* empty at first */
    uint64_t size;
    uint64_t loads;
    uint64_t last_time;
};

/* A part starts with the code that existed already, which may have run since the last part ended.
 */
struct listing {
    uint64_t end;
    uint64_t as_of; /* the time that its records are given */
};

/* Adds the whole loads of the dump that is open as `part`. */
void joined_dump_add(struct joined_dump *joined, int part, struct listing listing);

#endif
