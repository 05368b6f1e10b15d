/* Sets seeded stacked reductions up, and runs them. Every failure is passed on, for the tests of faults. */
#include "tests/support/stacked_jobs.h"

#include "support/bits.h"
#include "support/error.h"
#include "support/random.h"

#include <stdlib.h>

static void draw(uint64_t *seed, uint32_t *words, size_t count) {
    for (size_t i = 0; i < count; i++)
        words[i] = (uint32_t)(qn_splitmix64(seed) % QUERN_BABYBEAR_P);
}

static quern_status make_trace(quern_context *context, quern_stacked_trace *trace, uint32_t **words,
                               uint64_t *seed) {
    const size_t count = (size_t)trace->width << trace->log_height;
    trace->values.bytes = count * sizeof **words;
    *words = malloc(trace->values.bytes);
    if (!*words)
        return qn_fail_host_memory();
    draw(seed, *words, count);
    QN_TRY(quern_buffer_create(context, trace->values.bytes, &trace->values.buffer));
    return quern_buffer_write(trace->values.buffer, 0, *words, trace->values.bytes, NULL);
}

quern_status open_stacked_case(struct stacked_case *it, quern_context *context) {
    uint64_t seed = it->seed, log_tallest = it->l_skip;
    size_t count = CASE_TRACES;
    while (count > 0 && it->shapes[count - 1].width == 0)
        count--;
    it->job = (quern_stacked_job){it->l_skip, it->n_stack, it->commitments, 0, it->r, 0};
    for (size_t i = 0; i < count; i++) {
        const struct stacked_shape *shape = &it->shapes[i];
        it->traces[i] = (quern_stacked_trace){{0}, shape->log_height, shape->width, shape->rotated};
        while (it->job.commitment_count <= shape->commitment)
            it->commitments[it->job.commitment_count++] = (quern_stacked_commitment){it->traces + i, 0};
        it->commitments[shape->commitment].count++;
        if (shape->width == 0)
            continue;
        log_tallest = qn_max(log_tallest, shape->log_height);
        QN_TRY(make_trace(context, &it->traces[i], &it->words[i], &seed));
    }
    for (; it->job.point_count <= log_tallest - it->l_skip; it->job.point_count++)
        draw(&seed, it->r[it->job.point_count].c, 4);
    QN_TRY(quern_stacked_measure(&it->job, &it->sizes, NULL));
    it->claims = calloc(2 * it->sizes.columns + 1, sizeof *it->claims);
    it->proof = calloc(it->sizes.proof, sizeof *it->proof);
    return it->claims && it->proof ? QUERN_OK : qn_fail_host_memory();
}

void close_stacked_case(struct stacked_case *it) {
    for (size_t i = 0; i < CASE_TRACES; i++) {
        quern_buffer_destroy(it->traces[i].values.buffer);
        free(it->words[i]);
        it->traces[i].values.buffer = NULL;
        it->words[i] = NULL;
    }
    free(it->claims);
    free(it->proof);
    it->claims = it->proof = NULL;
}

quern_status prove_stacked_case(struct stacked_case *it, quern_context *context, quern_babybear4 digests[2]) {
    quern_sponge after_proof = {0}, after_claims = {0};
    QN_TRY(quern_stacked_prove(context, &it->job, &after_proof, it->proof, it->sizes.proof, it->u));
    QN_TRY(quern_stacked_claims(context, &it->job, it->claims));
    QN_TRY(quern_stacked_verify(&it->job, it->claims, &(quern_sponge){0}, it->proof, it->sizes.proof, it->u));
    for (size_t k = 0; k < 2 * it->sizes.columns; k++)
        QN_TRY(quern_sponge_observe(&after_claims, it->claims[k].c, 4));
    QN_TRY(quern_sponge_sample(&after_proof, digests[0].c, 4));
    return quern_sponge_sample(&after_claims, digests[1].c, 4);
}

quern_status run_stacked_case(struct stacked_case *it, quern_context *context, quern_babybear4 digests[2]) {
    quern_status status = open_stacked_case(it, context);
    if (status == QUERN_OK)
        status = prove_stacked_case(it, context, digests);
    close_stacked_case(it);
    return status;
}
