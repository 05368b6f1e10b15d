/* Cuts a transform into passes, and each pass into stages, to suit the device. */
#include "algebra/lane_work.h"
#include "kernels/circle/fft_args.h"
#include "modules/circle_fft.h"
#include "workloads/circle/fft.h"

enum {
    RUN_BITS = 4, /* a pass over high layers reads runs of at least this many elements */
    MOST_PASSES = 32,
};

struct plan {
    unsigned lane_bits, tile_bits;
    unsigned pass_count;
    struct fft_pass_args passes[MOST_PASSES]; /* from the lowest layers */
};

static unsigned choose_tile_bits(const struct qn_device_facts *facts, const struct qn_fft_batch *batch,
                                 unsigned lane_bits) {
    const unsigned size_bits = batch->log_size - lane_bits;
    unsigned bits = (unsigned)qn_min(qn_log2(facts->shared_bytes / sizeof(uint32_t)) - lane_bits,
                                     FFT_SLOT_BITS + qn_log2(qn_min(facts->max_items, FFT_MAX_ITEMS)));
    /* Three full stages on a GPU. On a CPU a tile stays in the second-level cache, and there is one for each
     * thread. AVX-512 is quickest with 128 KiB; AVX2, which waits on arithmetic, with 256 KiB. */
    const unsigned cpu_word_bits = lane_bits >= 4 ? 15 : 16;
    bits = (unsigned)qn_min(bits, lane_bits ? cpu_word_bits - lane_bits : 3 * FFT_SLOT_BITS);
    const uint64_t elements = (uint64_t)batch->count << (size_bits + batch->log_parts);
    while (lane_bits && bits > 10 && elements >> bits < facts->info.compute_units)
        bits--;
    return (unsigned)qn_min(bits, size_bits);
}

static void add_stage(struct fft_pass_args *pass, unsigned place, unsigned layers, bool inverse) {
    const uint64_t stage = FFT_STAGE(place, layers);
    pass->stages = inverse ? pass->stages << 8 | stage : pass->stages | stage << 8 * pass->stage_count;
    pass->stage_count++;
}

/* Lists the stages from the highest layers down; the inverse runs them the other way. In the lowest stage an
 * item's slots are neighbours, which a GPU would store badly, so there a stage without layers follows. */
static void plan_stages(struct fft_pass_args *pass, unsigned lane_bits, bool inverse) {
    const unsigned tile_bits = pass->run_bits + pass->layer_bits;
    for (unsigned top = tile_bits; top > pass->run_bits;) {
        const unsigned bottom = (unsigned)qn_max(top, pass->run_bits + FFT_SLOT_BITS) - FFT_SLOT_BITS;
        const unsigned place = (unsigned)qn_min(bottom, tile_bits - FFT_SLOT_BITS);
        add_stage(pass, place, (unsigned)(qn_low_bits(top - bottom) << (bottom - place)), inverse);
        top = bottom;
    }
    if (!lane_bits && pass->run_bits == 0 && tile_bits >= 2 * FFT_SLOT_BITS)
        add_stage(pass, tile_bits - FFT_SLOT_BITS, 0, inverse);
}

static void plan_passes(struct plan *plan, const struct qn_fft_batch *batch) {
    const unsigned size_bits = batch->log_size - plan->lane_bits;
    for (unsigned done = 0; done < size_bits;) {
        const unsigned most = done ? plan->tile_bits - RUN_BITS : plan->tile_bits;
        const unsigned layers = (unsigned)qn_min(most, size_bits - done);
        struct fft_pass_args *pass = &plan->passes[plan->pass_count++];
        *pass = (struct fft_pass_args){.domain = 1U << (batch->log_domain - plan->lane_bits),
                                       .size_bits = size_bits,
                                       .part_bits = batch->log_parts,
                                       .run_bits = plan->tile_bits - layers,
                                       .layer_bits = layers,
                                       .lowest_layer = done,
                                       .twice_scale = 2};
        plan_stages(pass, plan->lane_bits, batch->inverse);
        done += layers;
    }
}

/* The first launch reads the input, and later ones the output. */
static quern_status launch_on(const struct qn_run *run, const struct qn_fft_batch *batch, bool first,
                              struct qn_launch launch) {
    struct fft_column columns[QN_FFT_BATCH_COLUMNS];
    const struct qn_placed *to = &run->operands[0], *from = &run->operands[first];
    for (size_t c = 0; c < batch->count; c++)
        columns[c] = (struct fft_column){to->offsets[batch->first + c], from->offsets[batch->first + c]};
    launch.buffers[0] = to->slab;
    launch.buffers[1] = from->slab;
    launch.buffers[2] = run->operands[2].slab;
    launch.table = columns;
    launch.table_bytes = batch->count * sizeof *columns;
    return qn_launch(run->runner, &launch);
}

static quern_status launch_small(const struct qn_run *run, const struct qn_fft_batch *batch) {
    const struct fft_small_args args = {.transforms = (uint64_t)batch->count << batch->log_parts,
                                        .domain = 1U << batch->log_domain,
                                        .size_bits = batch->log_size,
                                        .part_bits = batch->log_parts,
                                        .twice_scale = 2 * batch->scale,
                                        .inverse = batch->inverse};
    return launch_on(run, batch, true,
                     (struct qn_launch){.kernel = &qn_kernel_circle_fft_small,
                                        .count = args.transforms,
                                        .items = FFT_SMALL_ITEMS,
                                        .args = &args,
                                        .args_bytes = sizeof args});
}

quern_status qn_fft_launch(const struct qn_run *run, const struct qn_fft_batch *batch) {
    struct plan plan = {.lane_bits = qn_log2(qn_lanes(run->runner))};
    if (batch->log_size < plan.lane_bits + FFT_SLOT_BITS)
        return launch_small(run, batch);
    plan.tile_bits = choose_tile_bits(&run->runner->facts, batch, plan.lane_bits);
    plan_passes(&plan, batch);
    for (unsigned p = 0; p < plan.pass_count; p++) {
        struct fft_pass_args *pass = &plan.passes[batch->inverse ? p : plan.pass_count - 1 - p];
        pass->from_parts = p > 0;
        if (p == 0)
            pass->twice_scale = 2 * batch->scale;
        const unsigned group_bits = pass->size_bits - plan.tile_bits + batch->log_parts;
        QN_TRY(launch_on(run, batch, p == 0,
                         (struct qn_launch){.kernel = batch->inverse ? &qn_kernel_circle_fft_inverse
                                                                     : &qn_kernel_circle_fft_forward,
                                            .groups = (uint32_t)(batch->count << group_bits),
                                            .items = (uint32_t)qn_bit(plan.tile_bits) >> FFT_SLOT_BITS,
                                            .shared_bytes = (uint32_t)sizeof(uint32_t)
                                                            << (plan.tile_bits + plan.lane_bits),
                                            .args = pass,
                                            .args_bytes = sizeof *pass}));
    }
    return QUERN_OK;
}
