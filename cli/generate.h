/* `jitdump --generate FORMAT`: what `make install` puts into the manual pages and the completions.
 */
#ifndef CLI_GENERATE_H
#define CLI_GENERATE_H

/* Returns the exit status. */
int generate(const char *format);

#endif
