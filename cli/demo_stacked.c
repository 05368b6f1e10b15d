/* Reduces claims on three traces to openings of their stacked matrix, and verifies that with the true claims
 * and with a false one. */
#include "cli/demo_stacked.h"

#include "quern/stacked.h"
#include "support/bits.h"
#include "support/clock.h"
#include "support/error.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    L_SKIP = 4,
    N_STACK = 12,
    LOG_TALLEST = 14,
    COLUMNS = 8 + 40 + 18,
    CELLS = (8 << 14) + (40 << 9) + (18 << 2)
};
enum { POINT = 1 + LOG_TALLEST - L_SKIP, OPENINGS = 3, PROOF = (2 << L_SKIP) - 1 + 2 * N_STACK + OPENINGS };

struct showing {
    size_t claims;
    double seconds;
    bool true_claims_pass, false_claims_pass;
};

static quern_status write_fibonacci(quern_buffer *buffer) {
    uint32_t *words = cli_allocate(CELLS, sizeof *words);
    words[1] = quern_babybear_from_integer(1);
    for (size_t i = 2; i < CELLS; i++)
        words[i] = (words[i - 1] + words[i - 2]) % QUERN_BABYBEAR_P;
    const quern_status status = quern_buffer_write(buffer, 0, words, CELLS * sizeof *words, NULL);
    free(words);
    return status;
}

static quern_status note_verdict(quern_status verdict, bool *passes) {
    *passes = verdict == QUERN_OK;
    return verdict == QUERN_REJECTED ? QUERN_OK : verdict;
}

static quern_status run(quern_context *context, quern_buffer *buffer, struct showing *showing) {
    quern_stacked_trace traces[] = {{.log_height = LOG_TALLEST, .width = 8, .rotated = true},
                                    {.log_height = 9, .width = 40},
                                    {.log_height = 2, .width = 18, .rotated = true}};
    for (uint64_t i = 0, offset = 0; i < QN_COUNT(traces); offset += traces[i++].values.bytes) {
        traces[i].values =
            (quern_slice){buffer, offset, sizeof(uint32_t) * traces[i].width << traces[i].log_height};
        showing->claims += (size_t)traces[i].width << traces[i].rotated;
    }
    quern_babybear4 r[POINT], claims[2 * COLUMNS], proof[PROOF], u[1 + N_STACK];
    const quern_stacked_commitment commitment = {traces, QN_COUNT(traces)};
    const quern_stacked_job job = {L_SKIP, N_STACK, &commitment, 1, r, POINT};
    quern_sponge start = {0};
    QN_TRY(write_fibonacci(buffer));
    for (size_t k = 0; k < POINT; k++)
        QN_TRY(quern_sponge_sample(&start, r[k].c, 4));
    QN_TRY(quern_stacked_claims(context, &job, claims));
    for (size_t k = 0; k < QN_COUNT(claims); k++)
        QN_TRY(quern_sponge_observe(&start, claims[k].c, 4));

    quern_sponge prover = start, verifier = start;
    const double started = qn_seconds();
    QN_TRY(quern_stacked_prove(context, &job, &prover, proof, PROOF, u));
    showing->seconds = qn_seconds() - started;
    QN_TRY(note_verdict(quern_stacked_verify(&job, claims, &verifier, proof, PROOF, u),
                        &showing->true_claims_pass));
    claims[1] = claims[0];
    return note_verdict(quern_stacked_verify(&job, claims, &start, proof, PROOF, u),
                        &showing->false_claims_pass);
}

static void print_showing(const struct showing *showing) {
    cli_end_progress();
    printf("\nReduce claims on traces of three heights to openings of one stacked matrix, as OpenVM does.\n"
           "  %zu claims on %d cells became %d in %.1f ms\n  the proof %s; with one claim changed it %s\n",
           showing->claims, CELLS, OPENINGS, 1e3 * showing->seconds,
           showing->true_claims_pass ? "passes" : "fails", showing->false_claims_pass ? "passes" : "fails");
    fflush(stdout);
}

enum cli_exit demo_stacked(quern_context *context, json_t *results) {
    struct showing showing = {0};
    quern_buffer *buffer = NULL;
    const quern_status status = quern_buffer_create(context, CELLS * sizeof(uint32_t), &buffer);
    const enum cli_exit code = cli_status(status == QUERN_OK ? run(context, buffer, &showing) : status);
    quern_buffer_destroy(buffer);
    if (code != CLI_DONE)
        return code;
    if (!results)
        print_showing(&showing);
    else if (json_array_append_new(results, json_pack("{ss si si sf sb sb}", "name", "stacked", "claims",
                                                      (int)showing.claims, "openings", OPENINGS, "ms",
                                                      1e3 * showing.seconds, "true_claims_pass",
                                                      showing.true_claims_pass, "false_claims_pass",
                                                      showing.false_claims_pass)))
        cli_out_of_memory();
    if (!showing.true_claims_pass || showing.false_claims_pass)
        return cli_fail(CLI_NO, "stacked is wrong: its verifier does not tell true claims from false ones");
    return CLI_DONE;
}
