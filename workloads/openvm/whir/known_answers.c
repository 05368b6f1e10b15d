/* The known-answer test of commitments and WHIR: a small proof, and an encoding that is long enough for two
 * passes. Hashing as many rows would be slow on an emulator. */
#include "support/random.h"
#include "workloads/openvm/commit/commit.h"
#include "workloads/openvm/poseidon2.h"
#include "workloads/openvm/sponge.h"

#include "kernels/lanes/reversed.h"

#include <stdlib.h>
#include <string.h>

enum { LOG_WORDS = 13, WORDS = 1 << LOG_WORDS, SAMPLES = 4, N_STACK = 4 };

static const quern_openvm_params params = {2, N_STACK, 0, 1, 1, 2, {2, 1}, 0, 0, 0, 0};
static const struct qn_code long_code = {LOG_WORDS, LOG_WORDS + 1, 1, 1};

/* The sample after observing the proof, as the CPU gives it. */
static const quern_babybear4 answer = {{236379972, 1250465277, 878281824, 1631848741}};

/* `words` has the message, which is also the first operand. */
static quern_status run_encoding(const struct qn_run *run) {
    const u32 *words = run->request, root = quern_babybear_root_of_unity(long_code.log_size);
    const struct qn_span codeword = run->operands[1].slab, twiddles = run->operands[2].slab;
    QN_TRY(qn_code_twiddles(run, &long_code, twiddles));
    QN_TRY(qn_code_encode(run, &long_code, twiddles, run->operands[0].slab, 1, NULL, codeword));
    for (u32 k = 0, power = 1, x = root; k < SAMPLES; k++) {
        u32 got = 0, wanted = 0;
        for (const u32 next = power + 2 * WORDS / SAMPLES - 7; power < next; power++)
            x = bb_mul(x, root);
        for (size_t i = WORDS; i-- > 0;)
            wanted = bb_add(bb_mul(wanted, x), words[i]);
        QN_TRY(qn_run_download(run, &got,
                               qn_span_after(codeword, sizeof got * reversed(power, long_code.log_size)),
                               sizeof got));
        if (got != wanted)
            return qn_fail(QUERN_MISMATCH, "the codeword of a known message came out wrong");
    }
    return QUERN_OK;
}

/* The proof takes the place of the words, after those that are u. */
static quern_status try_proof(quern_context *context, const quern_openvm_commitment *commitment, u32 *words) {
    u32 *proof = words + 4 * (1 + (size_t)N_STACK);
    quern_sponge sponge = {0};
    size_t count = 0;
    QN_TRY(quern_openvm_whir_words(&params, &commitment->info.width, 1, &count));
    const quern_status status = quern_openvm_whir(context, &params, &commitment, 1,
                                                  (const quern_babybear4 *)words, &sponge, proof, count);
    QN_TRY(status == QUERN_INVALID ? QUERN_OK : status);
    const bool is_reduced = status == QUERN_OK && quern_sponge_observe(&sponge, proof, count) == QUERN_OK;
    const quern_babybear4 sample = qn_sponge_sample(&sponge);
    if (!is_reduced || memcmp(&sample, &answer, sizeof answer) != 0)
        return qn_fail(QUERN_MISMATCH, "WHIR's proof of known traces came out wrong");
    return QUERN_OK;
}

static quern_status try_both(quern_buffer *buffer, u32 *words) {
    quern_context *context = qn_buffer_context(buffer);
    const quern_slice message = qn_whole(buffer);
    const quern_stacked_trace traces[] = {
        {{buffer, 0, sizeof *words << 6}, 6, 1, false},
        {{buffer, sizeof *words << 6, 3 * sizeof *words << 1}, 1, 3, false}};
    uint64_t seed = 0;
    for (size_t i = 0; i < WORDS; i++)
        words[i] = (u32)(qn_splitmix64(&seed) % BB_P);
    QN_TRY(quern_buffer_write(buffer, 0, words, message.bytes, NULL));
    QN_TRY(qn_run_work(
        context,
        &(struct qn_work){.name = "encoding",
                          .test = qn_poseidon2_known_answers,
                          .operands = {{QN_READ, &message, 1, 0},
                                       {QN_SCRATCH, .scratch_bytes = qn_code_column_bytes(&long_code)},
                                       {QN_SCRATCH, .scratch_bytes = qn_code_twiddle_bytes(&long_code)}},
                          .run = run_encoding,
                          .request = words}));
    quern_openvm_commitment *commitment = NULL;
    QN_TRY(quern_openvm_commit(context, &params, &(quern_stacked_commitment){traces, QN_COUNT(traces)},
                               &commitment));
    const quern_status status = try_proof(context, commitment, words);
    quern_openvm_commitment_destroy(commitment);
    return status;
}

static quern_status with_buffer(quern_buffer *buffer) {
    u32 *words = malloc(WORDS * sizeof *words);
    QN_ALLOCATED(words);
    const quern_status status = try_both(buffer, words);
    free(words);
    return status;
}

quern_status qn_whir_known_answers(quern_context *context) {
    return qn_with_buffer(context, WORDS * sizeof(u32), with_buffer);
}
