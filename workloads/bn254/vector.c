/* Vectors over Fr, element by element. */
#include "workloads/bn254/scalar.h"

#include "kernels/bn254/vector_args.h"
#include "modules/bn254_vector.h"
#include "workloads/bn254/vector.h"

#include <inttypes.h>

quern_status qn_vector_of(const char *name, quern_slice slice, quern_context **context, uint64_t *count) {
    QN_TRY(qn_context_of(&slice, context));
    QN_REQUIRE(slice.bytes % sizeof(quern_fr) == 0,
               "a slice of the %s has %" PRIu64 " bytes, which is no whole number of elements", name,
               slice.bytes);
    *count = slice.bytes / sizeof(quern_fr);
    return QUERN_OK;
}

quern_status qn_check_same_length(const char *name, quern_slice a, quern_slice b) {
    QN_REQUIRE(a.bytes == b.bytes, "the slices of the %s differ in length: %" PRIu64 " and %" PRIu64 " bytes",
               name, a.bytes, b.bytes);
    return QUERN_OK;
}

quern_status qn_check_scalar(const char *name, quern_fr x) {
    QN_REQUIRE(qn_fr_is_reduced(x), "the limbs of the %s are not below r", name);
    return QUERN_OK;
}

quern_status qn_launch_each(quern_context *runner, struct qn_launch launch, uint64_t count) {
    launch.items = (uint32_t)qn_min(launch.items, runner->facts.max_items);
    launch.groups = (uint32_t)qn_divide_up(count, launch.items);
    return qn_launch(runner, &launch);
}

static quern_status run_each(const struct qn_run *run) {
    const struct qn_each *each = run->request;
    struct qn_launch launch = {
        .kernel = each->kernel, .items = VECTOR_ITEMS, .args = each->args, .args_bytes = each->args_bytes};
    for (int k = 0; k < QK_MAX_BUFFERS; k++)
        launch.buffers[k] = run->operands[k].slab;
    return qn_launch_each(run->runner, launch, each->count);
}

quern_status qn_operate_each(const struct qn_each *each) {
    quern_context *context;
    QN_TRY(qn_context_of(each->operands[0].slices, &context));
    struct qn_work operation = {
        .name = each->name, .test = each->test, .in_place = true, .run = run_each, .request = each};
    memcpy(operation.operands, each->operands, sizeof each->operands);
    return qn_run_work(context, &operation);
}

/* `b` may be NULL. */
static quern_status map(const char *name, const struct qn_kernel *kernel, quern_slice to, quern_slice a,
                        const quern_slice *b, u256 factor) {
    quern_context *context;
    vector_args args = {.factor = factor};
    QN_TRY(qn_vector_of(name, to, &context, &args.count));
    QN_TRY(qn_check_same_length(name, to, a));
    QN_TRY(qn_check_same_length(name, to, b ? *b : a));
    return qn_operate_each(
        &(struct qn_each){name,
                          qn_vector_test,
                          kernel,
                          args.count,
                          &args,
                          sizeof args,
                          {{QN_WRITE, &to, 1, 0}, {QN_READ, &a, 1, 0}, {QN_READ, b, b != NULL, 0}}});
}

quern_status quern_fr_from_integers(quern_slice elements, quern_slice integers) {
    return map("conversion", &qn_kernel_bn254_vector_scale, elements, integers, NULL,
               fr_from_integer(fr_one()));
}

quern_status quern_fr_to_integers(quern_slice integers, quern_slice elements) {
    return map("conversion", &qn_kernel_bn254_vector_scale, integers, elements, NULL, u256_small(1));
}

quern_status quern_fr_scale(quern_slice products, quern_slice values, quern_fr factor) {
    QN_TRY(qn_check_scalar("factor", factor));
    return map("scaling", &qn_kernel_bn254_vector_scale, products, values, NULL, fr_from_api(factor));
}

quern_status quern_fr_multiply(quern_slice products, quern_slice a, quern_slice b) {
    return map("product", &qn_kernel_bn254_vector_multiply, products, a, &b, u256_zero());
}

quern_status quern_fr_add_scaled(quern_slice sums, uint32_t stride, quern_slice terms, quern_fr factor) {
    quern_context *context;
    uint64_t room;
    vector_args args = {.factor = fr_from_api(factor), .stride = stride};
    QN_TRY(qn_vector_of("sum", sums, &context, &room));
    QN_TRY(qn_vector_of("sum", terms, &context, &args.count));
    QN_TRY(qn_check_scalar("factor", factor));
    QN_REQUIRE(stride > 0 && args.count <= qn_divide_up(room, stride),
               "%" PRIu64 " terms at a stride of %" PRIu32 " do not fit %" PRIu64 " sums", args.count, stride,
               room);
    return qn_operate_each(&(struct qn_each){"sum",
                                             qn_vector_test,
                                             &qn_kernel_bn254_vector_add_scaled,
                                             args.count,
                                             &args,
                                             sizeof args,
                                             {{QN_UPDATE, &sums, 1, 0}, {QN_READ, &terms, 1, 0}}});
}

struct powers {
    uint64_t count;
    quern_fr first, ratio;
    bool reversed;
};

static quern_status launch_powers(quern_context *runner, struct qn_span to, const struct powers *powers) {
    const vector_args args = {.factor = fr_from_api(powers->first), .count = powers->count};
    const unsigned reversed_bits = powers->reversed ? qn_log2(powers->count) : 0;
    products_table table = {.of_step = {fr_one()}};
    u256 square = fr_from_api(powers->ratio);
    for (unsigned bit = 0; bit < PRODUCTS_BITS; bit++, square = fr_mul(square, square))
        table.of_bit[bit < reversed_bits ? reversed_bits - 1 - bit : bit] = square;
    for (unsigned step = 1; step < QN_COUNT(table.of_step); step++)
        table.of_step[step] =
            fr_mul(table.of_step[step & (step - 1)], table.of_bit[PRODUCTS_LOG_ITEMS + qn_lowest(step)]);
    const uint64_t groups = qn_divide_up(powers->count, qn_bit(PRODUCTS_LOG_ITEMS + PRODUCTS_LOG_STEPS));
    return qn_launch(runner, &(struct qn_launch){.kernel = &qn_kernel_bn254_vector_products,
                                                 .groups = (uint32_t)groups,
                                                 .items = 1 << PRODUCTS_LOG_ITEMS,
                                                 .buffers = {to},
                                                 .args = &args,
                                                 .args_bytes = sizeof args,
                                                 .table = &table,
                                                 .table_bytes = sizeof table});
}

quern_status qn_launch_powers(quern_context *runner, struct qn_span to, uint64_t count, quern_fr first,
                              quern_fr ratio) {
    return launch_powers(runner, to, &(struct powers){count, first, ratio, false});
}

static quern_status run_powers(const struct qn_run *run) {
    return launch_powers(run->runner, run->operands[0].slab, run->request);
}

static quern_status make_powers(quern_slice slice, struct powers powers) {
    quern_context *context;
    QN_TRY(qn_vector_of("powers", slice, &context, &powers.count));
    QN_TRY(qn_check_scalar("first power", powers.first));
    QN_TRY(qn_check_scalar("ratio", powers.ratio));
    return qn_run_work(context, &(struct qn_work){.name = "table of powers",
                                                  .test = qn_vector_test,
                                                  .operands = {{QN_WRITE, &slice, 1, 0}},
                                                  .run = run_powers,
                                                  .request = &powers});
}

quern_status quern_fr_powers(quern_slice powers, quern_fr first, quern_fr ratio) {
    return make_powers(powers, (struct powers){.first = first, .ratio = ratio});
}

quern_status qn_reversed_powers(quern_slice powers, quern_fr first, quern_fr root) {
    return make_powers(powers, (struct powers){.first = first, .ratio = root, .reversed = true});
}
