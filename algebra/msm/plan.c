/* Chooses an MSM's windows and chunks by a model of its cost, and lays out its scratch memory. */
#include "algebra/msm/plan.h"

#include <math.h>

enum {
    MOST_ENTRIES = 1 << 29, /* in a chunk: larger ones gain little */
    SHORTEST_CUT = 16,
    ITEMS_PER_UNIT = 512, /* that a GPU's multiprocessor runs at once */
    WAVES = 4,
};

msm_shape qn_msm_shape(const struct qn_curve *curve, unsigned windows, unsigned copies) {
    const u32 all = curve->scalars->bits, bits = (u32)qn_divide_up(all, windows);
    return (msm_shape){windows, bits, all - windows * (bits - 1), copies};
}

static uint64_t take(uint64_t *end, uint64_t count, size_t bytes_each) {
    const uint64_t start = *end;
    *end += qn_divide_up(count * bytes_each, 128) * 128;
    return start;
}

static struct qn_msm_plan lay_out(const quern_context *context, struct qn_msm_plan plan, uint64_t chunks) {
    const msm_shape shape = plan.args.shape;
    plan.chunk = (uint32_t)qn_divide_up(plan.count, chunks);
    msm_args *args = &plan.args;
    struct qn_msm_parts *parts = &plan.parts;
    const uint64_t entries = (uint64_t)plan.chunk * shape.windows;
    args->buckets = msm_set_start(shape, msm_sets(shape));
    args->fine_bits = shape.bits / 2; /* so there are at most 7,680 bins, and 2,048 keys in a pass */
    /* Enough tasks to keep every item busy to the end. */
    const uint64_t tasks = WAVES * (uint64_t)ITEMS_PER_UNIT * context->facts.info.compute_units;
    args->longest = (u32)qn_min(qn_max(entries / tasks, SHORTEST_CUT), MSM_LONGEST);
    const uint64_t bins = args->buckets >> args->fine_bits, pieces = 2 * entries / args->longest;
    take(&parts->sort, 1, sizeof(msm_counters));
    args->bins = take(&parts->sort, bins, sizeof(u32));
    args->lengths = take(&parts->sort, args->buckets, sizeof(u32));
    args->ends = take(&parts->sort, args->buckets, sizeof(u32));
    args->order = take(&parts->sort, args->buckets, sizeof(u32));
    args->digits = take(&parts->sort, entries, sizeof(u32));
    args->tile_list = take(&parts->sort, bins + entries / QN_MSM_LEAST_TILE, sizeof(msm_tile));
    args->piece_list = take(&parts->sort, pieces, sizeof(msm_piece));
    args->binned = take(&parts->sort, qn_max(entries, QN_MSM_SAMPLES), sizeof(u32));
    args->keys = take(&parts->sort, entries, sizeof(u16));
    take(&parts->sums, args->buckets + pieces, plan.curve->xyzz_bytes);
    args->results = take(&parts->sums, (uint64_t)msm_sets(shape) * shape.bits, plan.curve->xyzz_bytes);
    return plan;
}

/* In units of one point's sorting and addition in one window. */
static double cost_of(const struct qn_device_facts *facts, const struct qn_msm_plan *plan) {
    enum { LAUNCHES_PER_CHUNK = 20 };
    /* A bucket takes two additions, less the free one of its first entry, and a visit in each chunk. */
    const bool gpu = facts->info.is_gpu;
    const double chunks = (double)qn_divide_up(plan->count, plan->chunk),
                 bucket = (!gpu && facts->vector_bytes ? 0.9 : 2.0) + chunks * (gpu ? 0.3 : 0.15),
                 launch = (gpu ? 300.0 : 70.0) * facts->info.compute_units,
                 launches = plan->args.shape.bits + chunks * LAUNCHES_PER_CHUNK;
    return (double)plan->count * plan->args.shape.windows + plan->args.buckets * bucket + launch * launches;
}

/* With the fewest chunks that fit the room, or the smallest ones. */
static struct qn_msm_plan fit(const quern_context *context, struct qn_msm_plan asked, unsigned windows,
                              uint64_t room) {
    asked.args.shape = qn_msm_shape(asked.curve, windows, asked.args.shape.copies);
    for (uint64_t chunks = qn_divide_up(asked.count, MOST_ENTRIES / windows);; chunks += 1 + chunks / 8) {
        const struct qn_msm_plan plan = lay_out(context, asked, chunks);
        if (qn_msm_bytes(plan.parts) <= room || plan.chunk <= QN_MSM_LEAST_CHUNK)
            return plan;
    }
}

struct qn_msm_plan qn_msm_plan(const struct qn_curve *curve, const quern_context *context, uint64_t count,
                               unsigned copies, uint64_t room) {
    const struct qn_device_facts *facts = &context->facts;
    const struct qn_msm_plan asked = {.curve = curve, .args.shape.copies = copies, .count = qn_max(count, 1)};
    if (copies > 1)
        return fit(context, asked, copies, room);
    struct qn_msm_plan best = fit(context, asked, QUERN_MSM_MAX_COPIES, room);
    for (unsigned windows = QUERN_MSM_MIN_COPIES; windows < QUERN_MSM_MAX_COPIES; windows++) {
        const struct qn_msm_plan plan = fit(context, asked, windows, room);
        const uint64_t bytes = qn_msm_bytes(plan.parts), so_far = qn_msm_bytes(best.parts);
        if (so_far > room ? bytes < so_far : bytes <= room && cost_of(facts, &plan) < cost_of(facts, &best))
            best = plan;
    }
    return best;
}

struct qn_msm_batch qn_msm_plan_batch(const quern_context *context, const struct qn_msm_input *inputs,
                                      unsigned count) {
    struct qn_msm_batch batch = {.count = count};
    struct qn_msm_parts *all = &batch.parts;
    for (unsigned i = 0; i < count; i++) {
        const struct qn_curve *curve = inputs[i].curve;
        struct qn_msm_plan *plan = &batch.plans[i];
        *plan = qn_msm_plan(curve, context, inputs[i].scalars.bytes / curve->scalars->bytes, inputs[i].copies,
                            UINT64_MAX);
        all->sort = qn_max(all->sort, plan->parts.sort);
        all->sums += plan->parts.sums;
    }
    return batch;
}

quern_status qn_msm_check_copies(unsigned copies) {
    QN_REQUIRE(copies == 1 || (copies >= QUERN_MSM_MIN_COPIES && copies <= QUERN_MSM_MAX_COPIES),
               "bases have 1 copy, or from %d to %d, not %u", QUERN_MSM_MIN_COPIES, QUERN_MSM_MAX_COPIES,
               copies);
    return QUERN_OK;
}

uint64_t qn_msm_need(const struct qn_curve *curve, const quern_context *context, uint64_t count,
                     unsigned copies) {
    if (!context || qn_msm_check_copies(copies) != QUERN_OK)
        return 0;
    return qn_msm_bytes(qn_msm_plan(curve, context, count, copies, UINT64_MAX).parts);
}

unsigned qn_msm_copies(const struct qn_curve *curve, const quern_context *context, uint64_t count) {
    unsigned best = 0;
    double least = INFINITY;
    for (unsigned copies = QUERN_MSM_MIN_COPIES; context && copies <= QUERN_MSM_MAX_COPIES; copies++) {
        const struct qn_msm_plan plan = qn_msm_plan(curve, context, count, copies, UINT64_MAX);
        const double cost = cost_of(&context->facts, &plan);
        if (cost < least) {
            best = copies;
            least = cost;
        }
    }
    return best;
}
