/*
 * The environment for a program that cannot load our libraries: one for another CPU or C library,
 * or one in a root that lacks them. Its loader would complain, or refuse to start it.
 * `jitdump record` uses this too. All of it is safe after vfork().
 */
#ifndef AGENTS_COLLECTOR_PROGRAM_H
#define AGENTS_COLLECTOR_PROGRAM_H

#include <stdbool.h>
#include <stddef.h>

/* False for such a program, and for one that is static or set-user-id. It searches PATH. */
bool program_takes_helpers(const char *program);
/* Whether it is for another CPU or C library. */
bool program_is_foreign(const char *program, bool search_path);
/* Whether it will load the sampler, as far as its file and the environment show. */
bool program_gets_sampler(const char *program, bool search_path, char *const *environment);
/* 0 if the environment suits the program; otherwise room_without_helpers(). */
size_t program_misfit(const char *program, bool search_path, char *const *environment);
size_t room_without_helpers(char *const *environment);
char **environment_without_helpers(const char *program, char *const *environment, void *room);

bool is_qemu(const char *program);
char *variable_in(char *const *environment, const char *name);
/* What follows our part of JAVA_TOOL_OPTIONS, or NULL if `options` do not start with that. */
const char *users_java_options(char *const *environment, const char *options);

#endif
