/* However the process is stopped, short of SIGKILL, it first removes its unfinished outputs. */
#ifndef CLI_SIGNALS_H
#define CLI_SIGNALS_H

void signals_install(void);
/* So that the command ignores the signals that it would ignore without us. */
void signals_prepare_to_run_a_command(void);
/* The exit status when memory runs out or an input shrinks. It starts as STATUS_FAILED. */
void signals_set_failure_status(int status);

#endif
