/* Proves OpenVM's stacked reduction of one small trace, round by round, and verifies it. */
#include <quern/stacked.h>

#include <stdio.h>

enum { L_SKIP = 2, N_STACK = 5, LOG_HEIGHT = 4, WIDTH = 3, POINT = 1 + LOG_HEIGHT - L_SKIP };

/* The trace fits in one stacked column. quern_stacked_measure gives these sizes for any job. */
enum { COEFFICIENTS = (2 << L_SKIP) - 1, PROOF = COEFFICIENTS + 2 * N_STACK + 1 };

static bool observe(quern_sponge *transcript, const quern_babybear4 *elements, size_t count) {
    for (size_t i = 0; i < count; i++)
        if (quern_sponge_observe(transcript, elements[i].c, 4))
            return true;
    return false;
}

/* What quern_stacked_prove does; any transcript would serve. Gives true on failure. */
static bool prove(quern_context *context, const quern_stacked_job *job, quern_sponge transcript,
                  quern_babybear4 *proof) {
    quern_stacked *prover = NULL;
    quern_babybear4 challenge;
    bool failed = quern_sponge_sample(&transcript, challenge.c, 4) ||
                  quern_stacked_create(context, job, challenge, &prover);
    for (int round = 0; round <= N_STACK && !failed; round++) {
        const size_t count = round ? 2 : COEFFICIENTS;
        failed = (round ? quern_stacked_round(prover, proof) : quern_stacked_first_round(prover, proof)) ||
                 observe(&transcript, proof, count) || quern_sponge_sample(&transcript, challenge.c, 4) ||
                 quern_stacked_fold(prover, challenge);
        proof += count;
    }
    failed = failed || quern_stacked_openings(prover, proof) || observe(&transcript, proof, 1);
    quern_stacked_destroy(prover);
    return failed;
}

int main(void) {
    uint32_t cells[WIDTH << LOG_HEIGHT];
    for (uint64_t i = 0; i < WIDTH << LOG_HEIGHT; i++)
        cells[i] = quern_babybear_from_integer(i * i);
    quern_babybear4 r[POINT], claims[2 * WIDTH], proof[PROOF], u[1 + N_STACK];
    quern_stacked_trace trace = {{NULL, 0, sizeof cells}, LOG_HEIGHT, WIDTH, true};
    const quern_stacked_job job = {L_SKIP, N_STACK, &(quern_stacked_commitment){&trace, 1}, 1, r, POINT};
    quern_context *context = NULL;
    quern_sponge transcript = {0}; /* a real one has observed the commitments by now */
    bool failed = quern_context_create(NULL, &context) ||
                  quern_buffer_create(context, sizeof cells, &trace.values.buffer) ||
                  quern_buffer_write(trace.values.buffer, 0, cells, sizeof cells, NULL);
    for (int k = 0; k < POINT && !failed; k++)
        failed = quern_sponge_sample(&transcript, r[k].c, 4);
    failed = failed || quern_stacked_claims(context, &job, claims) ||
             observe(&transcript, claims, sizeof claims / sizeof *claims) ||
             prove(context, &job, transcript, proof) ||
             quern_stacked_verify(&job, claims, &transcript, proof, PROOF, u);
    if (failed)
        fprintf(stderr, "%s\n", quern_error());
    else
        puts("valid");
    quern_buffer_destroy(trace.values.buffer);
    quern_context_destroy(context);
    return failed;
}
