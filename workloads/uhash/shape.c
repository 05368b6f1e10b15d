/* Chooses a pipeline's launch shape: the tuner's, or for a short request on an untuned device a fair guess.
 */
#include "modules/uhash_chains.h"
#include "support/bits.h"
#include "workloads/uhash/uhash.h"

#include <inttypes.h>
#include <string.h>

enum {
    MOST_SHAPES = 16,
    WORTH_TUNING = 16, /* a request that fills the largest shape this often outlasts the tuning */
    GPU_FILLS = 3,     /* of a shape, to measure it */
    CPU_FILLS = 12,
};

/* Items, batches and SHA instructions, by rising memory. A batch has a group for each compute unit. */
static const struct qn_shape gpu_shapes[] = {{{64, 2}}, {{128, 2}}, {{192, 2}}, {{256, 2}}, {{256, 3}}};
static const struct qn_shape cpu_shapes[] = {{{1, 1, 1}}, {{1, 1, 0}}, {{2, 1, 1}},
                                             {{2, 1, 0}}, {{3, 1, 1}}, {{3, 1, 0}}};

/* Each revision is tuned apart, as their fills load a device differently. */
static const char *const tuning_names[] = {[QUERN_UHASH_0_4] = "uhash", [QUERN_UHASH_0_5_1] = "uhash-0.5.1"};

struct choices {
    struct qn_shape shapes[MOST_SHAPES];
    struct qn_tuner tuner;
};

static uint64_t in_flight(const struct qn_device_facts *facts, struct qn_shape shape) {
    const uint64_t packs = (uint64_t)facts->info.compute_units * shape.values[QN_UHASH_ITEMS];
    return qn_divide_up(packs * qn_max(facts->vector_bytes / sizeof(u32), 1), UHASH_CHAINS) *
           shape.values[QN_UHASH_BATCHES];
}

/* Sixteen lanes outrun the SHA instructions, and are then quick enough to need a second pack for
 * the waits. */
static struct qn_shape guess(const struct qn_device_facts *facts) {
    if (facts->info.is_gpu)
        return (struct qn_shape){{(uint32_t)qn_min(256, facts->max_items), 2}};
    return facts->vector_bytes == 64 ? (struct qn_shape){{2, 1, false}}
                                     : (struct qn_shape){{1, 1, facts->has_sha}};
}

static quern_status measure(void *user, struct qn_shape shape, double *per_second) {
    const struct qn_uhash_pipeline *tuned = user;
    struct qn_uhash_pipeline pipeline =
        qn_uhash_pipeline_on(tuned->context, (quern_uhash_function){.revision = tuned->revision});
    const struct qn_device_facts *facts = &pipeline.context->facts;
    const uint64_t hashes = in_flight(facts, shape);
    quern_uhash_result result = {0};
    const struct qn_uhash_request request = {.last =
                                                 hashes * (facts->info.is_gpu ? GPU_FILLS : CPU_FILLS) - 1,
                                             .difficulty = QUERN_UHASH_MAX_DIFFICULTY,
                                             .proofs = &(quern_uhash_proofs){&(quern_uhash_proof){0}, 1, 0},
                                             .result = &result};
    QN_TRY(qn_uhash_allocate(&pipeline, shape, hashes));
    const quern_status status = pipeline.capacity < hashes
                                    ? qn_fail(QUERN_NO_MEMORY, "the shape does not fit")
                                    : qn_uhash_run(&pipeline, &request);
    *per_second = (double)result.hashes / result.seconds;
    qn_uhash_release(&pipeline);
    return status;
}

/* The shapes that the device can run and has room for. */
static quern_status list_choices(struct qn_uhash_pipeline *pipeline, struct choices *choices) {
    const struct qn_device_facts *facts = &pipeline->context->facts;
    const struct qn_shape *all = facts->info.is_gpu ? gpu_shapes : cpu_shapes;
    uint64_t room = 0;
    QN_TRY(qn_uhash_room(pipeline, &room));
    choices->tuner = (struct qn_tuner){.name = tuning_names[pipeline->revision],
                                       .kernel = &qn_kernel_uhash_chains_mix,
                                       .value_names = {"items", "batches", "sha_instructions"},
                                       .shapes = choices->shapes,
                                       .measure = measure,
                                       .user = pipeline};
    for (size_t k = 0; k < (facts->info.is_gpu ? QN_COUNT(gpu_shapes) : QN_COUNT(cpu_shapes)); k++)
        if (all[k].values[QN_UHASH_ITEMS] <= facts->max_items && in_flight(facts, all[k]) <= room &&
            (facts->has_sha || !all[k].values[QN_UHASH_USE_SHA]))
            choices->shapes[choices->tuner.count++] = all[k];
    return QUERN_OK;
}

static quern_status choose(struct qn_uhash_pipeline *pipeline, uint64_t hashes, const quern_context *observer,
                           struct qn_shape *shape) {
    const struct qn_device_facts *facts = &pipeline->context->facts;
    struct choices choices;
    *shape = guess(facts);
    if (pipeline->blocks < UHASH_BLOCKS)
        return QUERN_OK;
    QN_TRY(list_choices(pipeline, &choices));
    const size_t count = choices.tuner.count;
    if (count == 0 || qn_tuned(pipeline->context, &choices.tuner, shape) ||
        hashes / WORTH_TUNING < in_flight(facts, choices.shapes[count - 1]))
        return QUERN_OK;
    qn_uhash_release(pipeline);
    const quern_status status = qn_tune(pipeline->context, &choices.tuner, observer, shape);
    return status == QUERN_NO_MEMORY ? QUERN_OK : status;
}

quern_status qn_uhash_ready(struct qn_uhash_pipeline *pipeline, uint64_t hashes,
                            const quern_context *observer) {
    quern_context *context = pipeline->context;
    if (hashes <= pipeline->capacity || qn_uhash_tuned_rate(pipeline) > 0)
        return QUERN_OK;
    struct qn_shape shape;
    QN_TRY(choose(pipeline, hashes, observer, &shape));
    hashes = qn_min(hashes, in_flight(&context->facts, shape));
    if (hashes <= pipeline->asked && memcmp(&shape, &pipeline->shape, sizeof shape) == 0)
        return QUERN_OK;
    qn_uhash_release(pipeline);
    QN_TRY(qn_uhash_allocate(pipeline, shape, hashes));
    qn_log(context, QUERN_LOG_INFO,
           "UniversalHash has %" PRIu64 " hashes in flight, of the %" PRIu64 " it can use",
           pipeline->capacity, hashes);
    return QUERN_OK;
}

double qn_uhash_tuned_rate(const struct qn_uhash_pipeline *pipeline) {
    const quern_tuning *tuning = qn_tuning_named(pipeline->context, tuning_names[pipeline->revision]);
    const bool in_shape = tuning && pipeline->blocks == UHASH_BLOCKS &&
                          memcmp(tuning->values, pipeline->shape.values, sizeof tuning->values) == 0 &&
                          pipeline->capacity == in_flight(&pipeline->context->facts, pipeline->shape);
    return in_shape ? tuning->per_second : 0;
}
