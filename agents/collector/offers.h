/*
 * The switches that would harm some versions or builds of their runtime. `record` only offers
 * these, in variables of its own, and the collector passes each on where the runtime can take it.
 */
#ifndef AGENTS_COLLECTOR_OFFERS_H
#define AGENTS_COLLECTOR_OFFERS_H

/* What getenv() should answer, given the variable's true value, which may be NULL. */
char *offered_value(const char *name, char *value);
/* What follows our part of JAVA_TOOL_OPTIONS, or NULL if `options` do not start with that. */
const char *users_java_options(const char *options);

/* The option, to be followed by "true", that `program` should be started with; or NULL. */
char *offered_erlang_option(const char *program);

#endif
