/* The AIR machine that adds up each batch of a row's fractions, in registers. A denominator is the machine's
 * weighted sum, so a value of a lookup costs one instruction, and the challenges are weights.
 *
 * A module defines its rows (kernels/air/columns.h), includes this, and defines logup_end_batch. */
#ifndef QK_CIRCLE_LOGUP_H
#define QK_CIRCLE_LOGUP_H

#include "kernels/air/columns.h"
#include "kernels/circle/logup_args.h"

#define AIR_HAS_STORES

/* AIR_EACH for a long body. A CPU has these values in memory either way. */
#if QK_VECTOR_BYTES
#define LOGUP_EACH(k)                                                                                        \
    QK_NO_UNROLL                                                                                             \
    for (int k = 0; (k) < AIR_VECTORS; (k)++)
#else
#define LOGUP_EACH AIR_EACH
#endif

struct air_state {
    qm31 numerator[AIR_VECTORS], denominator[AIR_VECTORS];
    u32x total[4][AIR_VECTORS]; /* over the batches so far, of what the module chooses */
    u32x least;                 /* the module's; 1 at first */
    const QK_GLOBAL struct logup_batch *batch;
    QK_GLOBAL u8 *interaction;
};

QK_FUNCTION void logup_end_batch(struct air_place place, struct air_state *state);

QK_FUNCTION qm31 logup_element(u32x x[4][AIR_VECTORS], int k) {
    return qm31_of(x[0][k], x[1][k], x[2][k], x[3][k]);
}

QK_FUNCTION void logup_add_to_total(struct air_state *state, int k, qm31 term) {
    QK_UNROLL
    for (int c = 0; c < 4; c++)
        state->total[c][k] = m31_add(state->total[c][k], term.c[c]);
}

QK_FUNCTION void logup_start_batch(struct air_state *state) {
    AIR_EACH(k) state->numerator[k] = qm31_zero(), state->denominator[k] = qm31_one();
}

QK_FUNCTION void logup_start(struct air_state *state, const QK_GLOBAL struct air_instruction *batches,
                             QK_GLOBAL u8 *interaction) {
    logup_start_batch(state);
    AIR_EACH(k)
    state->total[0][k] = state->total[1][k] = state->total[2][k] = state->total[3][k] = u32x_splat(0);
    state->least = u32x_splat(1);
    state->batch = (const QK_GLOBAL struct logup_batch *)batches;
    state->interaction = interaction;
}

QK_FUNCTION void air_store(struct air_place place, u32 effects, const u32x *x, u32x sum[4][AIR_VECTORS]) {
    qm31 *numerator = place.state->numerator, *denominator = place.state->denominator;
    if (effects & LOGUP_SETS)
        AIR_EACH(k) numerator[k] = qm31_from_base(x[k]), denominator[k] = logup_element(sum, k);
    if (effects & LOGUP_SCALES_NUMERATOR) {
        LOGUP_EACH(k) {
            const qm31_sum scaled = qm31_mad(qm31_sum_zero(), logup_element(sum, k), numerator[k]);
            numerator[k] = qm31_reduce(qm31_mad_m31(qm31_make_room(scaled), denominator[k], x[k]));
        }
    }
    if (effects & (LOGUP_ADDS | LOGUP_SCALES_DENOMINATOR)) {
        LOGUP_EACH(k) {
            const qm31 product = qm31_mul(logup_element(sum, k), denominator[k]);
            if (effects & LOGUP_ADDS)
                numerator[k] = qm31_add(numerator[k], product);
            else
                denominator[k] = product;
        }
    }
    if (effects & LOGUP_ENDS_BATCH) {
        logup_end_batch(place, place.state);
        logup_start_batch(place.state);
        place.state->batch++;
    }
}

#include "kernels/air/machine.h"

/* Takes an item's rows through all the batches, and leaves their total in the state. */
#define LOGUP_RUN(row_state, place, item, program, interaction, args)                                        \
    do {                                                                                                     \
        u32x unused[4][AIR_VECTORS];                                                                         \
        logup_start(&(row_state), (program) + (args).extra, interaction);                                    \
        (place).state = &(row_state);                                                                        \
        AIR_RUN(unused, place, item, program, args);                                                         \
    } while (0)

#endif
