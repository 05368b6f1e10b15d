/* The known-answer test of the multilinear kernels: each feeds the next, and the last one's sums were worked
 * out from the definitions. */
#include "workloads/circle/mle.h"

#include "runtime/buffer.h"

#include <string.h>

enum { VARIABLES = 9, BYTES = sizeof(quern_qm31) << VARIABLES };

static const quern_qm31 answers[2] = {{{0x132CEB78, 0x1DDA2C2A, 0x212FD1AF, 0x1C421E4B}},
                                      {{0x208828BA, 0x236FDF1A, 0x6BC463B5, 0x385D75E6}}};

static quern_status try_chain(quern_buffer *buffer) {
    const quern_qm31 x = {{M31_P - 1, 2, M31_P - 3, 0x12345678}};
    quern_qm31 y[VARIABLES], sums[2];
    for (uint32_t k = 0; k < VARIABLES; k++)
        y[k] = (quern_qm31){{M31_P - 1 - k, k * k, 0x40000000 + k, 7}};
    const uint64_t half = BYTES / 2;
    const quern_gkr_layer first = {QUERN_GKR_LOGUP_GENERIC, {buffer, 0, BYTES}, {buffer, BYTES, BYTES}},
                          next = {QUERN_GKR_LOGUP_GENERIC,
                                  {buffer, 4 * half, half},
                                  {buffer, 5 * half, half}},
                          folded = {QUERN_GKR_LOGUP_GENERIC,
                                    {buffer, 4 * half, half / 2},
                                    {buffer, 5 * half, half / 2}};
    QN_TRY(quern_mle_eq_table(first.values, y, VARIABLES, x));
    QN_TRY(quern_mle_fold_base(first.numerators, (quern_slice){buffer, 0, half}, x));
    QN_TRY(quern_gkr_next_layer(&next, &first));
    QN_TRY(quern_mle_fold(folded.values, next.values, x));
    QN_TRY(quern_mle_fold(folded.numerators, next.numerators, x));
    QN_TRY(quern_gkr_round_sums(sums, &folded, first.values, x));
    if (memcmp(sums, answers, sizeof sums) != 0)
        return qn_fail(QUERN_MISMATCH, "a GKR round on known numbers came out wrong");
    return QUERN_OK;
}

quern_status qn_mle_known_answers(quern_context *context) {
    return qn_with_buffer(context, 3 * (uint64_t)BYTES, try_chain);
}
