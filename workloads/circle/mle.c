/* Multilinear folds and eq tables, and the shape of their module's launches. */
#include "workloads/circle/mle.h"

#include "modules/circle_mle.h"
#include "support/bits.h"

#include <inttypes.h>

quern_status qn_mle_count(const char *name, quern_slice values, unsigned element_bytes, unsigned least,
                          uint64_t *count) {
    *count = values.bytes / element_bytes;
    QN_REQUIRE(qn_popcount(values.bytes) == 1 && *count >= least && *count <= qn_bit(QUERN_MLE_MAX_VARIABLES),
               "the %s takes a power of two of %u-byte values, from %u to 2^%d, not %" PRIu64 " bytes", name,
               element_bytes, least, QUERN_MLE_MAX_VARIABLES, values.bytes);
    return QUERN_OK;
}

quern_status qn_mle_check_bytes(const char *name, quern_slice slice, uint64_t bytes) {
    QN_REQUIRE(slice.bytes == bytes, "the %s must have %" PRIu64 " bytes, not %" PRIu64, name, bytes,
               slice.bytes);
    return QUERN_OK;
}

/* The vectors that an item takes, one after another. */
static uint64_t steps_of(const struct qn_kernel *kernel, bool on_cpu) {
    if (kernel == &qn_kernel_circle_mle_eq)
        return qn_bit(MLE_EQ_LOG_STEPS);
    if (on_cpu)
        return 256;
    return kernel == &qn_kernel_circle_mle_fold_base ? 2 : 1;
}

struct qn_launch qn_mle_launch(const struct qn_run *run, const struct qn_kernel *kernel, mle_args *args) {
    const struct qn_device_facts *facts = &run->runner->facts;
    const unsigned lanes = facts->vector_bytes / 4;
    args->log_width = qn_log2(lanes ? lanes : qn_min(MLE_ITEMS, facts->max_items));
    args->per_group =
        qn_min(args->count, qn_max(args->per_group, steps_of(kernel, lanes) << args->log_width));
    struct qn_launch launch = {.kernel = kernel,
                               .groups = (uint32_t)(args->count / args->per_group),
                               .items = lanes ? 1 : 1U << args->log_width,
                               .args = args,
                               .args_bytes = sizeof *args};
    for (int k = 0; k < QK_MAX_BUFFERS; k++)
        launch.buffers[k] = run->operands[k].slab;
    return launch;
}

quern_status qn_mle_run(const struct qn_run *run) {
    struct qn_mle_request request = *(const struct qn_mle_request *)run->request;
    const struct qn_launch launch = qn_mle_launch(run, request.kernel, &request.args);
    return qn_launch(run->runner, &launch);
}

static quern_status fold(quern_slice folded, quern_slice values, quern_qm31 x, const struct qn_kernel *kernel,
                         unsigned element_bytes) {
    quern_context *context;
    uint64_t count;
    QN_TRY(qn_context_of(&values, &context));
    QN_TRY(qn_mle_count("multilinear fold", values, element_bytes, 2, &count));
    QN_TRY(qn_mle_check_bytes("folded values", folded, count / 2 * sizeof x));
    QN_REQUIRE(qm31_is_reduced(x), "a coordinate of the fold's x is not below 2^31 - 1");
    const quern_slice low = {values.buffer, values.offset, values.bytes / 2},
                      high = {values.buffer, values.offset + low.bytes, low.bytes};
    const struct qn_mle_request request = {kernel, {.count = count / 2, .factor = qm31_from_api(x)}};
    return qn_run_work(
        context, &(struct qn_work){
                     .name = "multilinear fold",
                     .test = qn_mle_known_answers,
                     .operands = {{QN_WRITE, &folded, 1, 0}, {QN_READ, &low, 1, 0}, {QN_READ, &high, 1, 0}},
                     .in_place = true,
                     .run = qn_mle_run,
                     .request = &request});
}

quern_status quern_mle_fold(quern_slice folded, quern_slice values, quern_qm31 x) {
    return fold(folded, values, x, &qn_kernel_circle_mle_fold, sizeof(quern_qm31));
}

quern_status quern_mle_fold_base(quern_slice folded, quern_slice values, quern_qm31 x) {
    return fold(folded, values, x, &qn_kernel_circle_mle_fold_base, sizeof(uint32_t));
}

struct eq_request {
    const quern_qm31 *y;
    unsigned variables;
    quern_qm31 scale;
};

static quern_status run_eq(const struct qn_run *run) {
    const struct eq_request *request = run->request;
    mle_args args = {.count = qn_bit(request->variables)};
    struct qn_launch launch = qn_mle_launch(run, &qn_kernel_circle_mle_eq, &args);
    mle_eq_table table = {.steps = {qm31_from_api(request->scale)}};
    for (unsigned bit = 0; bit < request->variables; bit++)
        table.y[bit] = qm31_from_api(request->y[request->variables - 1 - bit]);
    for (unsigned bit = 0; bit < MLE_EQ_LOG_STEPS; bit++) {
        for (unsigned step = 0; step < 1U << bit; step++) {
            const qm31 set = qm31_mul(table.y[args.log_width + bit], table.steps[step]);
            table.steps[step | 1U << bit] = set;
            table.steps[step] = qm31_sub(table.steps[step], set);
        }
    }
    launch.table = &table;
    launch.table_bytes = sizeof table;
    return qn_launch(run->runner, &launch);
}

quern_status quern_mle_eq_table(quern_slice table, const quern_qm31 *y, unsigned variables,
                                quern_qm31 scale) {
    quern_context *context;
    QN_TRY(qn_context_of(&table, &context));
    QN_REQUIRE(variables <= QUERN_MLE_MAX_VARIABLES, "an eq table has at most %d variables, not %u",
               QUERN_MLE_MAX_VARIABLES, variables);
    QN_TRY(qn_mle_check_bytes("eq table", table, sizeof scale << variables));
    QN_REQUIRE(y || variables == 0, "the eq table's y is NULL");
    for (unsigned k = 0; k < variables; k++)
        QN_REQUIRE(qm31_is_reduced(y[k]), "a coordinate of the eq table's y[%u] is not below 2^31 - 1", k);
    QN_REQUIRE(qm31_is_reduced(scale), "a coordinate of the eq table's scale is not below 2^31 - 1");
    return qn_run_work(context, &(struct qn_work){.name = "eq table",
                                                  .test = qn_mle_known_answers,
                                                  .operands = {{QN_WRITE, &table, 1, 0}},
                                                  .run = run_eq,
                                                  .request = &(struct eq_request){y, variables, scale}});
}
