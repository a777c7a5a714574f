/* One line of progress on standard error: only on a terminal, and only once a run is long. */
#ifndef CLI_PROGRESS_LINE_H
#define CLI_PROGRESS_LINE_H

void progress_line_enable(void);

#endif
