/* Divides an MSM's points among a team, by the speed of each rank on G1. */
#include "algebra/bn254/vector.h"
#include "runtime/team/team.h"
#include "support/clock.h"

enum { DIFFERENT_BASES = 1024 };

/* The buffer has `count` bases and then as many scalars. Bases that recur are quick to make, and take as long
 * to add. */
static quern_status time_msm(quern_buffer *buffer, uint64_t count, double *seconds) {
    const quern_slice bases = {buffer, 0, count * sizeof(quern_g1)},
                      scalars = {buffer, bases.bytes, count * sizeof(quern_fr)};
    uint64_t made = DIFFERENT_BASES * sizeof(quern_g1);
    QN_TRY(quern_fr_powers(scalars, quern_fr_of(1), quern_fr_inverse(quern_fr_of(7))));
    QN_TRY(quern_g1_multiples((quern_slice){buffer, 0, made}, quern_g1_generator(),
                              qn_elements(scalars, 0, DIFFERENT_BASES)));
    for (; made < bases.bytes; made *= 2)
        QN_TRY(quern_buffer_copy(buffer, made, buffer, 0, qn_min(made, bases.bytes - made), NULL));
    QN_TRY(quern_context_wait(qn_buffer_context(buffer)));
    const double start = qn_seconds();
    quern_g1 sum;
    QN_TRY(quern_msm(&sum, bases, 1, scalars, QUERN_SCALARS_FR));
    *seconds = qn_seconds() - start;
    return QUERN_OK;
}

quern_status qn_msm_probe(quern_context *context, uint64_t *size, double *seconds) {
    quern_memory_stats memory;
    QN_TRY(quern_context_memory(context, &memory));
    const uint64_t most = qn_min(1 << 22, memory.limit / 8 / sizeof(quern_g1));
    *size = qn_max(qn_min(*size, most), DIFFERENT_BASES);
    quern_buffer *buffer;
    QN_TRY(quern_buffer_create(context, *size * (sizeof(quern_g1) + sizeof(quern_fr)), &buffer));
    const quern_status status = time_msm(buffer, *size, seconds);
    quern_buffer_destroy(buffer);
    return status;
}

quern_status quern_msm_share(quern_context *context, uint64_t count, quern_share *share) {
    QN_OBSERVE(context);
    return qn_team_share(context, qn_msm_probe, count, share);
}
