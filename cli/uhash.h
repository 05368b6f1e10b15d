/* What the files of `quern uhash` share with each other, the demo and the benchmark. */
#ifndef CLI_UHASH_H
#define CLI_UHASH_H

#include "cli/cli.h"
#include "quern/uhash.h"

/* uhash_search.c */

struct uhash_search {
    quern_uhash_function function;
    const uint8_t *header;
    size_t header_bytes;
    uint64_t first, last;
    unsigned difficulty;
    bool mines;           /* it goes on after each proof */
    uint64_t most_proofs; /* after which it stops mining */
};

/* Runs `search` or `mine`. After SIGINT or SIGTERM it says where to resume, and ends the program. */
enum cli_exit uhash_run_search(struct cli *cli, const struct uhash_search *search);

/* As text, since many readers of JSON round a number of 64 bits. */
json_t *uhash_json_nonce(uint64_t nonce);

/* The keys that describe the function, the device and how the hasher has used it. */
json_t *uhash_json_telemetry(const quern_context *context, quern_uhasher *hasher);

/* The demo */

/* A header as long as a miner's, for the demo and the benchmark. */
enum { UHASH_EXAMPLE_BYTES = 86 };
extern const uint8_t uhash_example[UHASH_EXAMPLE_BYTES];

/* Prints the example, or if there are `results` adds it to them. */
enum cli_exit demo_uhash(quern_context *context, json_t *results);

#endif
