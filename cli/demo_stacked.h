/* The stacked reduction's part of `quern demo`. */
#ifndef CLI_DEMO_STACKED_H
#define CLI_DEMO_STACKED_H

#include "cli/cli.h"

/* Prints the example, or if there are `results` adds it to them. */
enum cli_exit demo_stacked(quern_context *context, json_t *results);

#endif
