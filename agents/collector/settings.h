/* What `jitdump record` and its collector tell each other. */
#ifndef AGENTS_COLLECTOR_SETTINGS_H
#define AGENTS_COLLECTOR_SETTINGS_H

#include <stdint.h>

#define COLLECTOR_LIBRARY "libjitdump-collector.so"
#define INTEL_LIBRARY "libjitdump-intel.so"
#define SAMPLER_LIBRARY "libjitsampler-preload.so"
#define PRELOAD_SEPARATORS ": " /* the loader has no way to quote them */

/*
 * A program whose starts the collector cannot see may pass LD_PRELOAD on to a 32-bit one. So it
 * gets the stubs with this before their names, which leads each loader to a folder for its word
 * size. No other program does, since a script might take it for a variable. module.mk makes the
 * folders.
 */
#define STUB_PREFIX "stub-"
#define ANY_PLATFORM "/${PLATFORM}"
#if defined(__x86_64__) && defined(__LP64__) && defined(__GLIBC__)
#define HAS_PLATFORM_STUBS 1
#else
#define HAS_PLATFORM_STUBS 0
#endif

/* Variables: the run's folder, and the one for users who cannot reach it. */
#define COLLECTOR_FOLDER "JITDUMP_RUN"
#define COLLECTOR_GUESTS "JITDUMP_RUN_GUESTS"
/* What `record` added to LD_PRELOAD. */
#define COLLECTOR_PRELOADS "JITDUMP_RUN_PRELOADS"
/* Set if it was `record`, not the user, that asked for Python's dumps. */
#define COLLECTOR_ASKED_PYTHON "JITDUMP_RUN_PYTHON"
/* Switches for the collector to pass on: see offers.h. LuaJIT's names a library. */
#define OFFER_BUN "JITDUMP_OFFER_BUN"
#define OFFER_ERLANG "JITDUMP_OFFER_ERLANG"
#define OFFER_JAVA "JITDUMP_OFFER_JAVA" /* what goes before the user's JAVA_OPTIONS */
#define OFFER_LUAJIT "JITDUMP_OFFER_LUAJIT"
#define OFFER_RUBY "JITDUMP_OFFER_RUBY"
#define JAVA_OPTIONS "JAVA_TOOL_OPTIONS"
/* AddressSanitizer otherwise refuses to start after another library. */
#define ASAN_VARIABLE "ASAN_OPTIONS"
#define ASAN_ANY_ORDER "verify_asan_link_order=0"
/* QEMU ignores the value, so that tells our setting from the user's. */
#define QEMU_SWITCH "QEMU_JITDUMP=by-record"

/* Empty files that the collector leaves in the folder. */
#define NOTE_PREFIX "note-"
#define NOTE_JVM_STARTED NOTE_PREFIX "jvm-started"
#define NOTE_PYTHON_SWITCHED_ON NOTE_PREFIX "python-switched-on"
#define NOTE_PYTHON_KEPT_JIT NOTE_PREFIX "python-kept-jit"
#define NOTE_REUSE_LOST NOTE_PREFIX "reuse-lost" /* by a process that has no table; see below */

/*
 * `record` leaves the first if the kernel is to sample only once the sampler is not enough. Before
 * such an exec, the collector leaves the second, and waits until `record` has removed the first.
 */
#define NOTE_STANDBY_WAITS NOTE_PREFIX "standby-waits"
#define NOTE_STANDBY_WANTED NOTE_PREFIX "standby-wanted"

/* A file of these for each user, whose id follows the name. The times are on CLOCK_MONOTONIC. */
#define NOTE_REUSED_MEMORY NOTE_PREFIX "reused-memory-"
struct reused_memory {
    uint64_t pid;
    uint64_t start, end;
    uint64_t unmapped, executable;
};
/* As an end: the process can log no more, so all its names end. It has just mapped the start. */
#define REUSED_EVERYWHERE UINT64_MAX

/*
 * Some of those go here instead. A process maps it with its dump or its first code, since it may
 * later be out of descriptors, disk space or reach of the folder. A file size limit shortens it.
 */
#define NOTE_REUSE_TABLE NOTE_PREFIX "reuse-table-"
#define REUSE_TABLE_ENTRIES 32768u
struct reuse_table {
    _Atomic uint64_t taken;
    _Atomic uint64_t lost;
    struct reused_memory entries[REUSE_TABLE_ENTRIES];
};

/* A folder for a file whose name is taken, as after an exec or in two containers. */
#define SAME_NAME_FOLDER "again-XXXXXX"

#endif
