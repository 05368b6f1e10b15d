/* The layers of a GKR circuit, and the sums of its rounds. */
#include "modules/circle_mle.h"
#include "support/bits.h"
#include "workloads/circle/mle.h"
#include "workloads/circle/totals.h"

#include <inttypes.h>

_Static_assert((u32)QUERN_GKR_GRAND_PRODUCT == GKR_PRODUCT && (u32)QUERN_GKR_LOGUP_GENERIC == GKR_SECURE &&
                   (u32)QUERN_GKR_LOGUP_MULTIPLICITIES == GKR_BASE &&
                   (u32)QUERN_GKR_LOGUP_SINGLES == GKR_ONES,
               "the kernels take a quern_gkr_kind");

/* Few enough that the groups' additions to the totals cost nothing. */
enum { ROUND_GROUPS = 2048 };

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
    QN_TRY(qn_mle_count(name, layer->values, sizeof(quern_qm31), least, count));
    if (!has_numerators(layer))
        return QUERN_OK;
    return qn_mle_check_bytes("layer's numerators", layer->numerators,
                              layer->values.bytes / (layer->kind == QUERN_GKR_LOGUP_GENERIC ? 1 : 4));
}

quern_status quern_gkr_next_layer(const quern_gkr_layer *next, const quern_gkr_layer *layer) {
    quern_context *context;
    uint64_t count, next_count;
    QN_TRY(check_layer("GKR step", layer, 2, &count));
    QN_TRY(check_layer("GKR step", next, 1, &next_count));
    QN_TRY(qn_mle_check_bytes("next layer's values", next->values, layer->values.bytes / 2));
    const bool product = layer->kind == QUERN_GKR_GRAND_PRODUCT;
    QN_REQUIRE(next->kind == (product ? QUERN_GKR_GRAND_PRODUCT : QUERN_GKR_LOGUP_GENERIC),
               "the next layer's kind must be QUERN_GKR_%s", product ? "GRAND_PRODUCT" : "LOGUP_GENERIC");
    QN_TRY(qn_context_of(&layer->values, &context));
    const struct qn_mle_request request = {&qn_kernel_circle_mle_next_layer,
                                           {.count = next_count, .kind = layer->kind}};
    return qn_run_work(context, &(struct qn_work){.name = "GKR step",
                                                  .test = qn_mle_known_answers,
                                                  .operands = {{QN_WRITE, &next->values, 1, 0},
                                                               numerators_of(next, QN_WRITE),
                                                               {QN_READ, &layer->values, 1, 0},
                                                               numerators_of(layer, QN_READ)},
                                                  .run = qn_mle_run,
                                                  .request = &request});
}

static quern_status run_round(const struct qn_run *run) {
    mle_args args = *(const mle_args *)run->request;
    args.per_group = args.count / ROUND_GROUPS;
    struct qn_launch launch = qn_mle_launch(run, &qn_kernel_circle_mle_round_sums, &args);
    launch.shared_bytes = 2 * TOTAL_SHARED_BYTES * launch.items;
    QN_TRY(qn_totals_clear(run, launch.buffers[0], 2));
    QN_TRY(qn_launch(run->runner, &launch));
    return qn_totals_read(run, launch.buffers[0], 2, run->result);
}

quern_status quern_gkr_round_sums(quern_qm31 sums[2], const quern_gkr_layer *layer, quern_slice eq,
                                  quern_qm31 lambda) {
    quern_context *context;
    uint64_t count;
    QN_REQUIRE(sums, "the place for the sums of the GKR round is NULL");
    QN_TRY(check_layer("GKR round", layer, 4, &count));
    QN_REQUIRE(eq.bytes >= layer->values.bytes / 4,
               "the eq table of this GKR round must have at least %" PRIu64 " bytes, not %" PRIu64,
               layer->values.bytes / 4, eq.bytes);
    QN_REQUIRE(qm31_is_reduced(lambda), "a coordinate of lambda is not below 2^31 - 1");
    QN_TRY(qn_context_of(&layer->values, &context));
    const mle_args args = {.count = count / 4, .factor = qm31_from_api(lambda), .kind = layer->kind};
    return qn_run_work(context, &(struct qn_work){.name = "GKR round",
                                                  .test = qn_mle_known_answers,
                                                  .operands = {{QN_SCRATCH, NULL, 0, qn_totals_bytes(2)},
                                                               {QN_READ, &eq, 1, 0},
                                                               {QN_READ, &layer->values, 1, 0},
                                                               numerators_of(layer, QN_READ)},
                                                  .run = run_round,
                                                  .request = &args,
                                                  .result = sums,
                                                  .result_bytes = 2 * sizeof *sums});
}
