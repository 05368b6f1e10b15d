/* Checks and launches multilinear folds, eq tables, and the layers and rounds of GKR. */
#include "algebra/sumcheck/sumcheck.h"

#include "algebra/lane_work.h"
#include "algebra/sumcheck/totals.h"

#include <inttypes.h>
#include <string.h>

_Static_assert((u32)QUERN_GKR_GRAND_PRODUCT == GKR_PRODUCT && (u32)QUERN_GKR_LOGUP_GENERIC == GKR_EXTENSION &&
                   (u32)QUERN_GKR_LOGUP_MULTIPLICITIES == GKR_BASE &&
                   (u32)QUERN_GKR_LOGUP_SINGLES == GKR_ONES,
               "the kernels take a quern_gkr_kind");

enum {
    CPU_STEPS = 256,
    ROUND_GROUPS = 2048, /* few enough that their additions to the totals cost nothing */
};

/* How many elements a polynomial has: refused unless a power of two, and at least `least`. */
static quern_status count_values(const char *name, quern_slice values, unsigned element_bytes, unsigned least,
                                 uint64_t *count) {
    quern_context *context;
    QN_TRY(qn_context_of(&values, &context));
    *count = values.bytes / element_bytes;
    QN_REQUIRE(qn_popcount(values.bytes) == 1 && *count >= least && *count <= qn_bit(QUERN_MLE_MAX_VARIABLES),
               "the %s takes a power of two of %u-byte values, from %u to 2^%d, not %" PRIu64 " bytes", name,
               element_bytes, least, QUERN_MLE_MAX_VARIABLES, values.bytes);
    return QUERN_OK;
}

static quern_status check_bytes(const char *name, quern_slice slice, uint64_t bytes) {
    QN_REQUIRE(slice.bytes == bytes, "the %s must have %" PRIu64 " bytes, not %" PRIu64, name, bytes,
               slice.bytes);
    return QUERN_OK;
}

/* One launch, whose buffers are the work's first four operands. */
struct request {
    const struct qn_sumcheck *instance;
    const quern_kernel *kernel;
    mle_args args;                        /* per_group is the least that it may be */
    ext_words y[QUERN_MLE_MAX_VARIABLES]; /* an eq table's, from the lowest bit of an index */
};

/* The vectors that an item takes, one after another. */
static uint64_t steps_of(const struct request *request, bool on_cpu) {
    if (request->kernel == request->instance->eq)
        return qn_bit(MLE_EQ_LOG_STEPS);
    if (on_cpu)
        return CPU_STEPS;
    return request->kernel == request->instance->fold_base ? 2 : 1;
}

/* Gives the request's launch, and fills in its arguments. */
static struct qn_launch shape(const struct qn_run *run, mle_args *args) {
    const struct request *request = run->request;
    const uint32_t lanes = qn_lanes(run->runner), items = qn_group_items(run->runner, 1, MLE_ITEMS);
    *args = request->args;
    args->log_width = qn_log2((uint64_t)lanes * items);
    args->per_group =
        qn_min(args->count, qn_max(args->per_group, steps_of(request, lanes > 1) * lanes * items));
    struct qn_launch launch = qn_usual_launch(run, request->kernel, 0, 1, args, sizeof *args);
    launch.groups = (uint32_t)(args->count / args->per_group), launch.items = items;
    return launch;
}

static quern_status run_launch(const struct qn_run *run) {
    mle_args args;
    const struct qn_launch launch = shape(run, &args);
    return qn_launch(run->runner, &launch);
}

quern_status qn_mle_fold(const struct qn_sumcheck *instance, quern_slice folded, quern_slice values,
                         ext_words x, bool from_base) {
    uint64_t count;
    QN_TRY(count_values("multilinear fold", values, from_base ? sizeof(u32) : sizeof x, 2, &count));
    QN_TRY(check_bytes("folded values", folded, count / 2 * sizeof x));
    QN_TRY(qn_check_ext(instance->field, x.c, "the fold's x"));
    const quern_slice low = {values.buffer, values.offset, values.bytes / 2},
                      high = {values.buffer, values.offset + low.bytes, low.bytes};
    const struct request request = {instance, from_base ? instance->fold_base : instance->fold,
                                    .args = {.count = count / 2, .factor = x}};
    return qn_run_on_slices(&(struct qn_work){
        .name = "multilinear fold",
        .test = instance->test,
        .operands = {{QN_WRITE, &folded, 1, 0}, {QN_READ, &low, 1, 0}, {QN_READ, &high, 1, 0}},
        .in_place = true,
        .run = run_launch,
        .request = &request});
}

/* The scale is the request's factor. */
static quern_status run_eq(const struct qn_run *run) {
    const struct request *request = run->request;
    const struct qn_small_field *field = request->instance->field;
    mle_args args;
    struct qn_launch launch = shape(run, &args);
    mle_eq_table table = {.steps = {args.factor}};
    memcpy(table.y, request->y, sizeof table.y);
    for (unsigned bit = 0; bit < MLE_EQ_LOG_STEPS; bit++) {
        for (unsigned step = 0; step < 1U << bit; step++) {
            const ext_words set = field->multiply(table.y[args.log_width + bit], table.steps[step]);
            table.steps[step | 1U << bit] = set;
            table.steps[step] = qn_ext_sub(field, table.steps[step], set);
        }
    }
    launch.table = &table;
    launch.table_bytes = sizeof table;
    return qn_launch(run->runner, &launch);
}

quern_status qn_mle_eq_table(const struct qn_sumcheck *instance, quern_slice table, const void *y,
                             unsigned variables, ext_words scale) {
    QN_REQUIRE(variables <= QUERN_MLE_MAX_VARIABLES, "an eq table has at most %d variables, not %u",
               QUERN_MLE_MAX_VARIABLES, variables);
    QN_TRY(check_bytes("eq table", table, sizeof scale << variables));
    QN_REQUIRE(y || variables == 0, "the eq table's y is NULL");
    struct request request = {instance, instance->eq, .args = {.count = qn_bit(variables), .factor = scale}};
    for (unsigned k = 0; k < variables; k++) {
        ext_words *variable = &request.y[variables - 1 - k];
        memcpy(variable, (const ext_words *)y + k, sizeof *variable);
        QN_REQUIRE(qn_ext_is_reduced(instance->field, variable->c),
                   "a coordinate of the eq table's y[%u] is not below %s", k, instance->field->prime);
    }
    QN_TRY(qn_check_ext(instance->field, scale.c, "the eq table's scale"));
    return qn_run_on_slices(&(struct qn_work){.name = "eq table",
                                              .test = instance->test,
                                              .operands = {{QN_WRITE, &table, 1, 0}},
                                              .run = run_eq,
                                              .request = &request});
}

static bool has_numerators(const quern_gkr_layer *layer) {
    return layer->kind == QUERN_GKR_LOGUP_GENERIC || layer->kind == QUERN_GKR_LOGUP_MULTIPLICITIES;
}

static struct qn_operand numerators_of(const quern_gkr_layer *layer, enum qn_access access) {
    return has_numerators(layer) ? (struct qn_operand){access, &layer->numerators, 1, 0}
                                 : (struct qn_operand){0};
}

static quern_status check_layer(const char *name, const quern_gkr_layer *layer, unsigned least,
                                uint64_t *count) {
    QN_REQUIRE(layer, "the layer of the %s is NULL", name);
    QN_REQUIRE((unsigned)layer->kind <= QUERN_GKR_LOGUP_SINGLES, "%d is no kind of GKR layer",
               (int)layer->kind);
    QN_TRY(count_values(name, layer->values, sizeof(ext_words), least, count));
    if (!has_numerators(layer))
        return QUERN_OK;
    return check_bytes("layer's numerators", layer->numerators,
                       layer->values.bytes / (layer->kind == QUERN_GKR_LOGUP_GENERIC ? 1 : 4));
}

quern_status qn_gkr_next_layer(const struct qn_sumcheck *instance, const quern_gkr_layer *next,
                               const quern_gkr_layer *layer) {
    uint64_t count, next_count;
    QN_TRY(check_layer("GKR step", layer, 2, &count));
    QN_TRY(check_layer("GKR step", next, 1, &next_count));
    QN_TRY(check_bytes("next layer's values", next->values, layer->values.bytes / 2));
    const bool product = layer->kind == QUERN_GKR_GRAND_PRODUCT;
    QN_REQUIRE(next->kind == (product ? QUERN_GKR_GRAND_PRODUCT : QUERN_GKR_LOGUP_GENERIC),
               "the next layer's kind must be QUERN_GKR_%s", product ? "GRAND_PRODUCT" : "LOGUP_GENERIC");
    const struct request request = {instance, instance->next_layer,
                                    .args = {.count = next_count, .kind = layer->kind}};
    return qn_run_on_slices(&(struct qn_work){.name = "GKR step",
                                              .test = instance->test,
                                              .operands = {{QN_WRITE, &next->values, 1, 0},
                                                           numerators_of(next, QN_WRITE),
                                                           {QN_READ, &layer->values, 1, 0},
                                                           numerators_of(layer, QN_READ)},
                                              .run = run_launch,
                                              .request = &request});
}

static quern_status run_round(const struct qn_run *run) {
    const struct request *request = run->request;
    mle_args args;
    struct qn_launch launch = shape(run, &args);
    launch.shared_bytes = 2 * TOTAL_SHARED_BYTES * launch.items;
    QN_TRY(qn_totals_clear(run, launch.buffers[0], 2));
    QN_TRY(qn_launch(run->runner, &launch));
    return qn_totals_read(run, request->instance->field, launch.buffers[0], TOTAL_HALVES, 2, run->result);
}

quern_status qn_gkr_round_sums(const struct qn_sumcheck *instance, void *sums, const quern_gkr_layer *layer,
                               quern_slice eq, ext_words lambda) {
    uint64_t count;
    QN_REQUIRE(sums, "the place for the sums of the GKR round is NULL");
    QN_TRY(check_layer("GKR round", layer, 4, &count));
    QN_REQUIRE(eq.bytes >= layer->values.bytes / 4,
               "the eq table of this GKR round must have at least %" PRIu64 " bytes, not %" PRIu64,
               layer->values.bytes / 4, eq.bytes);
    QN_TRY(qn_check_ext(instance->field, lambda.c, "lambda"));
    const struct request request = {instance, instance->round_sums,
                                    .args = {.count = count / 4,
                                             .per_group = count / 4 / ROUND_GROUPS,
                                             .factor = lambda,
                                             .kind = layer->kind}};
    return qn_run_on_slices(&(struct qn_work){.name = "GKR round",
                                              .test = instance->test,
                                              .operands = {{QN_SCRATCH, NULL, 0, qn_totals_bytes(2)},
                                                           {QN_READ, &eq, 1, 0},
                                                           {QN_READ, &layer->values, 1, 0},
                                                           numerators_of(layer, QN_READ)},
                                              .run = run_round,
                                              .request = &request,
                                              .result = sums,
                                              .result_bytes = 2 * sizeof lambda});
}
