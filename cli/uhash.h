/* What `quern uhash` shares with the demo and the benchmark. */
#ifndef CLI_UHASH_H
#define CLI_UHASH_H

#include "cli/cli.h"
#include "quern/uhash.h"

/* A header as long as a miner's, for the demo and the benchmark. */
enum { UHASH_EXAMPLE_BYTES = 86 };
extern const uint8_t uhash_example[UHASH_EXAMPLE_BYTES];

/* Prints the example, or if there are `results` adds it to them. */
enum cli_exit demo_uhash(quern_context *context, json_t *results);

#endif
