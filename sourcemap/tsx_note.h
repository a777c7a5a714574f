/* What the collector of `jitdump record` tells the reader of tsx's cache. */
#ifndef SOURCEMAP_TSX_NOTE_H
#define SOURCEMAP_TSX_NOTE_H

/* Before a pid: a file beside the dump, with a line for each entry that the process opened. */
#define NOTE_TSX_ENTRIES "note-tsx-"

#endif
