/* Each curve's instance of the kernels, and their launches. */
#include "workloads/groth16/rows.h"

#include "algebra/lane_work.h"
#include "algebra/poly/poly.h"
#include "modules/groth16_bls12_381.h"
#include "modules/groth16_bn254.h"

#define KERNELS(module)                                                                                      \
    QN_KERNEL_OF(module, count_faults), QN_KERNEL_OF(module, sum_terms), QN_KERNEL_OF(module, sum_carries),  \
        QN_KERNEL_OF(module, multiply), QN_KERNEL_OF(module, subtract)

static qn_test test_bn254, test_bls12_381;
static const struct qn_groth16_rows bn254 = {&qn_bn254, test_bn254, KERNELS(groth16_bn254)},
                                    bls12_381 = {&qn_bls12_381, test_bls12_381, KERNELS(groth16_bls12_381)};

static quern_status test_bn254(quern_context *context) {
    return qn_groth16_known_answers(&bn254, context);
}

static quern_status test_bls12_381(quern_context *context) {
    return qn_groth16_known_answers(&bls12_381, context);
}

const struct qn_groth16_rows *qn_groth16_rows_of(const struct qn_pairing_curve *curve) {
    return curve == &qn_bn254 ? &bn254 : &bls12_381;
}

static const char step_name[] = "Groth16 prover's step";

/* Runs a kernel that has an item for each of args->count things. It reads `input`, unless that is NULL. */
static quern_status apply(const struct qn_groth16_rows *rows, const quern_kernel *kernel,
                          const groth16_args *args, enum qn_access access, quern_slice output,
                          const quern_slice *input) {
    const struct qn_work work = {step_name, rows->test,
                                 .operands = {{access, &output, 1, 0}, {QN_READ, input, input != NULL, 0}}};
    return qn_run_elementwise_work(work, kernel, args->count, args, sizeof *args);
}

static quern_status count_faults(const struct qn_groth16_rows *rows, const groth16_args *args,
                                 quern_buffer *counter, quern_slice terms, uint32_t *faults) {
    QN_TRY(quern_buffer_fill(counter, 0, 0, sizeof *faults, NULL));
    QN_TRY(apply(rows, rows->count_faults, args, QN_UPDATE, qn_whole(counter), &terms));
    return quern_buffer_read(counter, 0, faults, sizeof *faults, NULL);
}

quern_status qn_rows_inspect(const struct qn_groth16_rows *rows, quern_slice terms, unsigned log_size,
                             uint32_t variables, bool *has_faults) {
    const groth16_args args = {
        .count = (u32)(terms.bytes / sizeof(groth16_term)), .log_size = log_size, .variables = variables};
    uint32_t faults = 0;
    quern_buffer *counter;
    QN_TRY(quern_buffer_create(qn_buffer_context(terms.buffer), sizeof faults, &counter));
    const quern_status status = count_faults(rows, &args, counter, terms, &faults);
    quern_buffer_destroy(counter);
    *has_faults = faults != 0;
    return status;
}

static groth16_args args_for(quern_slice vectors) {
    const uint64_t n = vectors.bytes / (3 * sizeof(u256));
    return (groth16_args){.count = (u32)n, .log_size = qn_log2(n)};
}

uint64_t qn_rows_carry_bytes(uint64_t terms) {
    uint64_t runs = qn_divide_up(terms, GROTH16_TERM_RUN), carries = runs;
    while (runs > 1)
        carries += runs = qn_divide_up(runs, GROTH16_CARRY_RUN);
    return carries * sizeof(groth16_carry);
}

struct summing {
    const struct qn_groth16_rows *rows;
    groth16_args args;
};

/* The operands are the buffers of sum_terms. Each level's carries follow those of the level before. */
static quern_status run_levels(const struct qn_run *run) {
    const struct summing *summing = run->request;
    groth16_args args = summing->args;
    struct qn_launch launch = qn_usual_launch(run, summing->rows->sum_terms, 0, 1, &args, sizeof args);
    launch.count = qn_divide_up(args.count, GROTH16_TERM_RUN);
    QN_TRY(qn_launch(run->runner, &launch));
    launch.kernel = summing->rows->sum_carries;
    launch.buffers[3] = (struct qn_span){0};
    args.accumulates = true;
    while (launch.count > 1) {
        args.count = (u32)launch.count;
        launch.count = qn_divide_up(args.count, GROTH16_CARRY_RUN);
        launch.buffers[2] = launch.buffers[1];
        launch.buffers[1] = qn_span_after(launch.buffers[1], args.count * sizeof(groth16_carry));
        QN_TRY(qn_launch(run->runner, &launch));
    }
    return QUERN_OK;
}

quern_status qn_rows_add_terms(const struct qn_groth16_rows *rows, quern_slice vectors, quern_slice terms,
                               quern_slice witness, bool accumulates) {
    struct summing summing = {rows, args_for(vectors)};
    summing.args.count = (u32)(terms.bytes / sizeof(groth16_term));
    summing.args.accumulates = accumulates;
    vectors.bytes = vectors.bytes / 3 * 2;
    return qn_run_on_slices(
        &(struct qn_work){.name = step_name,
                          .test = rows->test,
                          .operands = {{QN_UPDATE, &vectors, 1, 0},
                                       {QN_SCRATCH, NULL, 0, qn_rows_carry_bytes(summing.args.count)},
                                       {QN_READ, &terms, 1, 0},
                                       {QN_READ, &witness, 1, 0}},
                          .run = run_levels,
                          .request = &summing});
}

quern_status qn_rows_multiply(const struct qn_groth16_rows *rows, quern_slice vectors) {
    const groth16_args args = args_for(vectors);
    return apply(rows, rows->multiply, &args, QN_UPDATE, vectors, NULL);
}

/* With a witness of integers the vectors are in Montgomery form. Otherwise a and b have one more factor R
 * each. Montgomery's product takes one factor away, and `factor` the others. */
quern_status qn_rows_subtract(const struct qn_groth16_rows *rows, quern_slice h, quern_slice vectors,
                              bool from_integers) {
    const struct qn_field *field = rows->curve->fr;
    groth16_args args = args_for(vectors);
    args.factor = from_integers ? u256_small(1) : field->to_integer(field->to_integer(u256_small(1)));
    return apply(rows, rows->subtract, &args, QN_WRITE, h, &vectors);
}
