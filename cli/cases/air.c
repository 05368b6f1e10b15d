/* The constraints of random AIRs, and of one that has many values alive. */
#include "cli/cases/circle_job.h"

enum { COLUMNS = 12, MOST_LIMBS = 48 };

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

struct product {
    quern_air_step steps[1 + 2 * MOST_LIMBS * (MOST_LIMBS + 5)];
    quern_qm31 weights[2 * MOST_LIMBS];
    quern_air air;
};

static uint32_t add_step(struct product *p, quern_air_kind kind, uint32_t a, uint32_t b) {
    p->steps[p->air.step_count] = (quern_air_step){kind, a, b};
    return (uint32_t)p->air.step_count++;
}

/* The schoolbook product of two numbers, as in Cairo's modular arithmetic, with a constraint for each of its
 * limbs. Each limb of a factor is a column plus 512 times the next, so all are computed values, and alive. */
static void describe_product(struct product *p, uint32_t limbs, uint32_t columns, unsigned log_trace_size) {
    uint32_t factors[2 * MOST_LIMBS];
    p->air = (quern_air){p->steps, 0, p->weights, 2 * limbs - 1, log_trace_size};
    const uint32_t base = add_step(p, QUERN_AIR_CONSTANT, 512, 0);
    for (uint32_t k = 0; k < 2 * limbs; k++) {
        const uint32_t low = add_step(p, QUERN_AIR_COLUMN, k % columns, 0),
                       high = add_step(p, QUERN_AIR_COLUMN, (k + 1) % columns, 0);
        factors[k] = add_step(p, QUERN_AIR_ADD, low, add_step(p, QUERN_AIR_MULTIPLY, high, base));
    }
    for (uint32_t k = 0; k < 2 * limbs - 1; k++) {
        uint32_t sum = base;
        for (uint32_t i = k < limbs ? 0 : k + 1 - limbs; i <= k && i < limbs; i++)
            sum = add_step(p, QUERN_AIR_ADD, sum,
                           add_step(p, QUERN_AIR_MULTIPLY, factors[i], factors[limbs + k - i]));
        add_step(p, QUERN_AIR_CONSTRAINT, sum, 0);
        p->weights[k] = (quern_qm31){{k, QUERN_M31_P - 1 - k, k << 20, 1}};
    }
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
    struct product *product = trial_memory(trial, 1, sizeof *product);
    describe_product(product, trial->small ? 14 : MOST_LIMBS, COLUMNS, trial->size - 1);
    QN_TRY(quern_air_accumulate(&sum, &product->air, slices + 4, COLUMNS, 0));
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

static quern_status make_product(struct circle_job *job, unsigned log_rows) {
    QN_TRY(circle_make_polynomials(job, log_rows));
    return circle_make_secure(job, &job->out, qn_bit(log_rows), false);
}

static quern_status run_product(void *argument) {
    const struct circle_job *job = argument;
    struct product product;
    describe_product(&product, MOST_LIMBS, (uint32_t)job->count,
                     qn_log2(job->columns->bytes / WORD_BYTES) - 1);
    QN_TRY(circle_clear_output(job));
    return quern_air_accumulate(&job->out, &product.air, job->columns, job->count, 0);
}

static quern_status bench_air(struct bench *bench) {
    return circle_bench(bench,
                        (struct circle_benchmark){make_product, run_product, 20, 16, (size_t)2 * MOST_LIMBS});
}

const struct operation air_operations[] = {
    {"air", "the constraints of an AIR", check_air, &sizes, 0, bench_air},
    {0},
};
