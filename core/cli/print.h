/* Lines on standard output that may hold a stranger's text, which is escaped for the terminal. */
#ifndef HG_CLI_PRINT_H
#define HG_CLI_PRINT_H

#include <hookgate/plugin.h>

void hg_print_bytes(struct hg_bytes bytes);
void hg_print_line(const char *format, ...) HG_PRINTF(1, 2);

#endif
