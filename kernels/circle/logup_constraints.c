/* LogUp's constraints, on a domain that is larger than the trace's: see quern/circle/logup.h. */
#include "kernels/circle/air_domain.h"

#include "kernels/air/output.h"
#include "kernels/circle/logup.h"

/* Adds the batch's weight times (gain D - N) to the total. The gain is what its column adds to the one
 * before. That one is read again, as keeping it would cost a GPU 16 registers. */
QK_FUNCTION void logup_end_batch(struct air_place place, struct air_state *state) {
    const QK_GLOBAL struct logup_batch *batch = state->batch;
    u32x gain[4][AIR_VECTORS], other[4][AIR_VECTORS];
    place.columns = state->interaction;
    QK_UNROLL
    for (int c = 0; c < 4; c++) {
        air_load(gain[c], place, batch->column.of[c]);
        if (batch->is_first)
            AIR_EACH(k) other[c][k] = u32x_splat(0);
        else
            air_load(other[c], place, batch[-1].column.of[c]);
    }
    QK_UNROLL
    for (int c = 0; c < 4; c++)
        AIR_EACH(k) gain[c][k] = m31_sub(gain[c][k], other[c][k]);
    if (batch->is_last) {
        LOGUP_EACH(k) {
            const u32x above = air_moved_row(air_rows_of(place, k), batch->row_above, place.log_rows);
            QK_UNROLL
            for (int c = 0; c < 4; c++)
                gain[c][k] = m31_sub(m31_add(gain[c][k], u32x_splat(batch->mean.c[c])),
                                     u32x_gather(words_at(state->interaction, batch->column.of[c]), above));
        }
    }
    const qm31 weight = qm31_splat(batch->weight);
    LOGUP_EACH(k) {
        const qm31 value =
            qm31_sub(qm31_mul(logup_element(gain, k), state->denominator[k]), state->numerator[k]);
        logup_add_to_total(state, k, qm31_mul(weight, value));
    }
}

QK_KERNEL(accumulate, struct air_args, AIR_MAX_ITEMS) {
    QK_BUFFERS((const struct air_instruction,
                program)(const u8, columns)(u32, slots)(u8, sum)(const u32, domain)(u8, interaction));
    QK_FOR_ITEMS (item) {
        AIR_FOR_ROWS(place, item, columns, slots, args) {
            struct air_state state;
            LOGUP_RUN(state, place, item, program, interaction, args);
            air_add_to_output(state.total, place, sum, domain, args);
        }
    }
}
