/* However the process is stopped, short of SIGKILL, it first removes its unfinished outputs. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

void signals_install(void);

#endif
