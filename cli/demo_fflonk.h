/* The fflonk workload's part of `quern demo`. */
#ifndef CLI_DEMO_FFLONK_H
#define CLI_DEMO_FFLONK_H

#include "cli/cli.h"

/* Prints the example, or if there are `results` adds it to them. */
enum cli_exit demo_fflonk(quern_context *context, json_t *results);

#endif
