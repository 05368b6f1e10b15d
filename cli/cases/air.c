/* The constraints of random AIRs. */
#include "quern/circle/air.h"
#include "cli/operation.h"
#include "support/bits.h"

enum { COLUMNS = 12, WORD_BYTES = 4 };

/* An item takes 4 rows on a GPU and up to 128 on a CPU, and a group up to 512. */
static const struct sizes sizes = {"log rows", SIZES(2, 3, 5, 7), SIZES(4, 6, 8, 9, 10, 15)};

/* The step itself, unless it is a constraint, which has no value. */
static uint32_t earlier_value(struct trial *trial, const quern_air_step *steps, uint32_t before) {
    const uint32_t step =
        before - 1 - (uint32_t)trial_below(trial, qn_min(before, trial_below(trial, 4) ? 3 : 100));
    return steps[step].kind == QUERN_AIR_CONSTRAINT ? steps[step].a : step;
}

static quern_air random_air(struct trial *trial, uint32_t count) {
    quern_air_step *steps = trial_memory(trial, count, sizeof *steps);
    quern_qm31 *weights = trial_memory(trial, count, sizeof *weights);
    quern_air air = {steps, count, weights, 0, 1 + (unsigned)trial_below(trial, trial->size - 1)};
    for (uint32_t s = 0; s < count; s++) {
        quern_air_step *step = &steps[s];
        step->kind = s ? (uint32_t)trial_below(trial, QUERN_AIR_CONSTRAINT + 1) : QUERN_AIR_COLUMN;
        if (step->kind == QUERN_AIR_COLUMN) {
            step->a = (uint32_t)trial_below(trial, COLUMNS);
            step->b = trial_below(trial, 4) ? 0 : (uint32_t)trial_below(trial, 5) - 2;
        } else if (step->kind == QUERN_AIR_CONSTANT) {
            step->a = (uint32_t)trial_below(trial, QUERN_M31_P);
        } else {
            step->a = earlier_value(trial, steps, s);
            step->b = earlier_value(trial, steps, s);
        }
        for (int c = 0; c < 4; c++)
            weights[s].c[c] = (uint32_t)trial_below(trial, QUERN_M31_P);
        air.weight_count += step->kind == QUERN_AIR_CONSTRAINT;
    }
    return air;
}

/* The buffer has the sum's coordinates and then the columns. */
static quern_status try_airs(struct trial *trial, quern_buffer *buffer, uint64_t column_bytes) {
    const size_t count = quern_buffer_bytes(buffer) / WORD_BYTES;
    uint32_t *words = trial_memory(trial, count, WORD_BYTES);
    for (size_t i = 0; i < count; i++)
        words[i] =
            (uint32_t)(trial_below(trial, 8) ? trial_below(trial, QUERN_M31_P) : (QUERN_M31_P - 1) * (i % 2));
    QN_TRY(quern_buffer_write(buffer, 0, words, count * WORD_BYTES, NULL));
    quern_slice slices[4 + COLUMNS];
    for (size_t c = 0; c < QN_COUNT(slices); c++)
        slices[c] = (quern_slice){buffer, c * column_bytes, column_bytes};
    const quern_secure_column sum = {{slices[0], slices[1], slices[2], slices[3]}};
    for (uint32_t steps = 4; steps <= (trial->small ? 64 : 1024); steps *= 16) {
        const quern_air air = random_air(trial, steps);
        QN_TRY(quern_air_accumulate(&sum, &air, slices + 4, COLUMNS, (unsigned)trial_below(trial, 3)));
    }
    return quern_buffer_read(buffer, 0, trial_integers(trial, "word of the sum", column_bytes, WORD_BYTES, 0),
                             4 * column_bytes, NULL);
}

static quern_status check_air(struct trial *trial) {
    const uint64_t column_bytes = (uint64_t)WORD_BYTES << trial->size;
    quern_buffer *buffer = NULL;
    QN_TRY(quern_buffer_create(trial->context, (4 + COLUMNS) * column_bytes, &buffer));
    const quern_status status = try_airs(trial, buffer, column_bytes);
    quern_buffer_destroy(buffer);
    return status;
}

const struct operation air_operations[] = {
    {"air", "the constraints of an AIR", check_air, &sizes, 0, NULL},
    {0},
};
