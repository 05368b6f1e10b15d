/* Domains, and the passes of a transform. */
#include "workloads/bn254/scalar.h"

#include "kernels/bn254/vector_args.h"
#include "modules/bn254_ntt.h"
#include "runtime/buffer.h"
#include "workloads/bn254/vector.h"

#include <inttypes.h>
#include <stdlib.h>

enum { GPU_LOG_TILE = 9, CPU_LOG_TILE = 12, GPU_ITEMS = 128, MOST_GROUP_BITS = 30 };

struct quern_ntt_domain {
    unsigned log_size;
    quern_buffer *twiddles;
};

uint64_t quern_ntt_domain_need(unsigned log_size) {
    return sizeof(quern_fr) * qn_bit(log_size ? log_size - 1 : 0);
}

quern_status quern_ntt_domain_create(quern_context *context, unsigned log_size, quern_fr root,
                                     quern_ntt_domain **made) {
    QN_REQUIRE(context && made, "quern_ntt_domain_create got a NULL argument");
    *made = NULL;
    QN_REQUIRE(log_size <= QUERN_FR_MAX_LOG_SIZE, "Fr has domains of up to 2^%d points, not 2^%u",
               QUERN_FR_MAX_LOG_SIZE, log_size);
    const quern_fr one = quern_fr_of(1);
    QN_TRY(qn_check_scalar("root", root));
    QN_REQUIRE(log_size ? qn_fr_equal(quern_fr_pow(root, qn_bit(log_size - 1)), qn_fr_neg(one))
                        : qn_fr_equal(root, one),
               "the root does not have order 2^%u", log_size);
    quern_ntt_domain *domain = calloc(1, sizeof *domain);
    if (!domain)
        return qn_fail_host_memory();
    domain->log_size = log_size;
    quern_status status = quern_buffer_create(context, quern_ntt_domain_need(log_size), &domain->twiddles);
    if (status == QUERN_OK)
        status = qn_reversed_powers(qn_whole(domain->twiddles), one, root);
    if (status == QUERN_OK)
        *made = domain;
    else
        quern_ntt_domain_destroy(domain);
    return status;
}

void quern_ntt_domain_destroy(quern_ntt_domain *domain) {
    if (domain)
        quern_buffer_destroy(domain->twiddles);
    free(domain);
}

/* The operands are the kernels' buffers. */
struct transform {
    bool inverse, natural;
    unsigned log_size;
    const quern_fr *shift;
    const quern_slice *to, *from;
    size_t count;
};

static unsigned shift_split(const struct transform *t) {
    return t->log_size / 2;
}

static uint64_t shift_bytes(const struct transform *t) {
    return t->shift ? sizeof(quern_fr) * (qn_bit(shift_split(t)) + qn_bit(t->log_size - shift_split(t))) : 0;
}

static quern_status make_shift_powers(const struct qn_run *run, const struct transform *t, quern_fr scale) {
    const quern_fr ratio = t->inverse ? quern_fr_inverse(*t->shift) : *t->shift;
    const uint64_t lows = qn_bit(shift_split(t));
    QN_TRY(qn_launch_powers(run->runner, run->operands[3].slab, lows, scale, ratio));
    return qn_launch_powers(run->runner, qn_span_after(run->operands[3].slab, lows * sizeof ratio),
                            qn_bit(t->log_size) / lows, quern_fr_of(1), quern_fr_pow(ratio, lows));
}

/* One launch, or more for a batch that is too long for its table. */
static quern_status launch_pass(const struct qn_run *run, const struct qn_kernel *kernel,
                                const ntt_args *args) {
    const struct transform *t = run->request;
    const struct qn_device_facts *facts = &run->runner->facts;
    const unsigned group_bits = args->log_size - args->log_tile;
    ntt_column columns[QK_MAX_TABLE_BYTES / sizeof(ntt_column)];
    const size_t most = qn_min(QN_COUNT(columns), qn_bit(MOST_GROUP_BITS - group_bits));
    for (size_t first = 0; first < t->count; first += most) {
        const size_t count = qn_min(most, t->count - first);
        for (size_t k = 0; k < count; k++)
            columns[k] =
                (ntt_column){run->operands[0].offsets[first + k], run->operands[1].offsets[first + k],
                             t->from[first + k].bytes / sizeof(quern_fr)};
        const uint64_t items = facts->info.is_gpu ? qn_min(GPU_ITEMS, qn_bit(args->log_tile)) : 1;
        struct qn_launch launch = {.kernel = kernel,
                                   .groups = (uint32_t)(count << group_bits),
                                   .items = (uint32_t)qn_min(items, facts->max_items),
                                   .shared_bytes = (uint32_t)sizeof(quern_fr) << args->log_tile,
                                   .args = args,
                                   .args_bytes = sizeof *args,
                                   .table = columns,
                                   .table_bytes = count * sizeof *columns};
        for (int k = 0; k < QK_MAX_BUFFERS; k++)
            launch.buffers[k] = run->operands[k].slab;
        QN_TRY(qn_launch(run->runner, &launch));
    }
    return QUERN_OK;
}

static quern_status launch_reversal(const struct qn_run *run, ntt_args args, bool first) {
    args.low_bit = 0;
    args.first = first;
    return launch_pass(run, &qn_kernel_bn254_ntt_reverse, &args);
}

static unsigned log_tile_of(const struct qn_device_facts *facts, unsigned log_size) {
    const unsigned most = facts->info.is_gpu ? GPU_LOG_TILE : CPU_LOG_TILE;
    return (unsigned)qn_min(qn_min(log_size, most), qn_log2(facts->shared_bytes / sizeof(quern_fr)));
}

static quern_status run_transform(const struct qn_run *run) {
    const struct transform *t = run->request;
    const quern_fr scale = t->inverse ? quern_fr_inverse(quern_fr_of(qn_bit(t->log_size))) : quern_fr_of(1);
    ntt_args args = {.scale = fr_from_api(scale),
                     .log_size = t->log_size,
                     .log_tile = log_tile_of(&run->runner->facts, t->log_size),
                     .shifted = t->shift != NULL,
                     .shift_split = shift_split(t)};
    if (t->shift)
        QN_TRY(make_shift_powers(run, t, scale));
    const bool reversed_first = t->inverse && t->natural;
    if (reversed_first)
        QN_TRY(launch_reversal(run, args, true));
    /* The pass of the lowest bits takes a whole tile's, and the others share the rest evenly. */
    const unsigned upper_bits = t->log_size - args.log_tile,
                   upper_passes = upper_bits ? (unsigned)qn_divide_up(upper_bits, args.log_tile) : 0;
    for (unsigned done = 0; done <= upper_passes; done++) {
        const unsigned pass = t->inverse ? done : upper_passes - done;
        args.low_bit = pass ? args.log_tile + upper_bits * (pass - 1) / upper_passes : 0;
        args.stages = args.log_tile + (pass ? upper_bits * pass / upper_passes : 0) - args.low_bit;
        args.first = done == 0 && !reversed_first;
        args.last = done == upper_passes;
        QN_TRY(launch_pass(run, t->inverse ? &qn_kernel_bn254_ntt_inverse : &qn_kernel_bn254_ntt_forward,
                           &args));
    }
    return t->natural && !t->inverse ? launch_reversal(run, args, false) : QUERN_OK;
}

static quern_status check_sizes(const quern_ntt_domain *domain, struct transform *t) {
    const uint64_t bytes = t->to[0].bytes;
    QN_REQUIRE(qn_popcount(bytes) == 1 && bytes >= sizeof(quern_fr),
               "an NTT takes a power of two of elements, not %" PRIu64 " bytes", bytes);
    t->log_size = qn_log2(bytes / sizeof(quern_fr));
    QN_REQUIRE(t->log_size <= domain->log_size, "an NTT of 2^%u elements does not fit a domain of 2^%u",
               t->log_size, domain->log_size);
    for (size_t k = 0; k < t->count; k++) {
        QN_TRY(qn_check_same_length("NTT", t->to[0], t->to[k]));
        if (t->inverse || t->from[k].bytes > bytes || t->from[k].bytes % sizeof(quern_fr) != 0)
            QN_TRY(qn_check_same_length("NTT", t->to[k], t->from[k]));
    }
    return QUERN_OK;
}

static quern_status transform(quern_ntt_domain *domain, struct transform t, quern_ntt_order order) {
    QN_REQUIRE(domain && (t.count == 0 || (t.to && t.from)), "the NTT got a NULL argument");
    QN_REQUIRE((unsigned)order <= QUERN_NTT_REVERSED, "the NTT's order is neither natural nor reversed");
    QN_REQUIRE(!t.shift || (qn_fr_is_reduced(*t.shift) && !qn_fr_is_zero(*t.shift)),
               "the NTT's shift must be above 0 and below r");
    if (t.count == 0)
        return QUERN_OK;
    QN_TRY(check_sizes(domain, &t));
    t.natural = order == QUERN_NTT_NATURAL;
    const quern_slice twiddles = {domain->twiddles, 0, quern_ntt_domain_need(t.log_size)};
    return qn_run_work(
        qn_buffer_context(domain->twiddles),
        &(struct qn_work){.name = "NTT",
                          .test = qn_vector_test,
                          .operands = {{QN_WRITE, t.to, t.count, 0},
                                       {QN_READ, t.from, t.count, 0},
                                       {QN_READ, &twiddles, 1, 0},
                                       {t.shift ? QN_SCRATCH : QN_UNUSED, NULL, 0, shift_bytes(&t)}},
                          .in_place = true,
                          .run = run_transform,
                          .request = &t});
}

quern_status quern_ntt_forward(quern_ntt_domain *domain, const quern_slice *values,
                               const quern_slice *polynomials, size_t count, const quern_fr *shift,
                               quern_ntt_order order) {
    return transform(
        domain, (struct transform){.shift = shift, .to = values, .from = polynomials, .count = count}, order);
}

quern_status quern_ntt_inverse(quern_ntt_domain *domain, const quern_slice *polynomials,
                               const quern_slice *values, size_t count, const quern_fr *shift,
                               quern_ntt_order order) {
    return transform(domain,
                     (struct transform){
                         .inverse = true, .shift = shift, .to = polynomials, .from = values, .count = count},
                     order);
}
