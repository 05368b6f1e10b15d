/* Domains, and the passes of a transform, which kernels/ntt/passes.h explains. */
#include "algebra/ntt/ntt.h"

#include "algebra/lane_work.h"
#include "algebra/poly/poly.h"
#include "kernels/ntt/args.h"

#include <inttypes.h>
#include <stdlib.h>

enum { GPU_TILE_BYTES = 16 << 10, CPU_TILE_BYTES = 160 << 10, GPU_ITEMS = 128, MOST_GROUP_BITS = 30 };
enum { MOST_INDEX_BITS = 31 }; /* the kernels count in 32 bits */

struct quern_ntt_domain {
    const struct qn_field *field;
    unsigned log_size;
    quern_buffer *twiddles;
};

/* The stages within a pack read up to a pack beyond the twiddles that they use. */
uint64_t qn_ntt_domain_need(const struct qn_field *field, unsigned log_size) {
    return field->bytes *
           (qn_bit(log_size ? log_size - 1 : 0) + (field->log_pack ? qn_bit(field->log_pack) : 0));
}

quern_status qn_ntt_domain_create(const struct qn_field *field, quern_context *context, unsigned log_size,
                                  const void *root, quern_ntt_domain **made) {
    QN_REQUIRE(context && made, "the making of an NTT's domain got a NULL argument");
    *made = NULL;
    const unsigned most = (unsigned)qn_min(field->two_adicity, MOST_INDEX_BITS);
    QN_REQUIRE(log_size <= most, "%s has domains of up to 2^%u points, not 2^%u", field->name, most,
               log_size);
    const unsigned twiddle_bits = log_size ? log_size - 1 : 0;
    const u256 one = qn_field_of(field, 1);
    u256 power;
    QN_TRY(qn_field_read(field, "root", root, &power));
    power = qn_field_pow(field, power, u256_small(qn_bit(twiddle_bits)));
    QN_REQUIRE(log_size ? u256_is_zero(qn_field_add(field, power, one)) : u256_equal(power, one),
               "the root does not have order 2^%u", log_size);
    quern_ntt_domain *domain = malloc(sizeof *domain);
    QN_ALLOCATED(domain);
    *domain = (quern_ntt_domain){field, log_size, NULL};
    QN_TRY_OR(quern_buffer_create(context, qn_ntt_domain_need(field, log_size), &domain->twiddles),
              free(domain));
    QN_TRY_OR(qn_poly_powers(field, qn_whole(domain->twiddles), &one, root, twiddle_bits),
              quern_ntt_domain_destroy(domain));
    *made = domain;
    return QUERN_OK;
}

void quern_ntt_domain_destroy(quern_ntt_domain *domain) {
    if (domain)
        quern_buffer_destroy(domain->twiddles);
    free(domain);
}

/* The work's operands are the kernels' buffers. */
struct transform {
    ntt_args args; /* with what is the same on every device and in every pass */
    u256 shift;
    const struct qn_field *field;
    unsigned log_size, low_bits; /* of an element's index, and those that the shift's first table has */
    bool inverse, natural;
    const quern_slice *from;
    size_t count;
};

/* The lengths of the two tables of the shift's powers. */
static uint64_t low_powers(const struct transform *t) {
    return qn_bit(t->low_bits);
}

static uint64_t high_powers(const struct transform *t) {
    return qn_divide_up(qn_bit(t->log_size), low_powers(t));
}

static quern_status make_shift_powers(const struct qn_run *run, const struct transform *t) {
    const struct qn_field *field = t->field;
    const u256 ratio = t->inverse ? qn_field_inverse(field, t->shift) : t->shift;
    const struct qn_powers low = {t->args.scale, ratio, field, low_powers(t), 0},
                           high = {qn_field_of(field, 1), qn_field_pow(field, ratio, u256_small(low.count)),
                                   field, high_powers(t), 0};
    QN_TRY(qn_launch_powers(run->runner, run->operands[3].slab, &low));
    return qn_launch_powers(run->runner, qn_span_after(run->operands[3].slab, low.count * field->bytes),
                            &high);
}

struct pack {
    unsigned log_size;
    uint32_t bytes; /* in a tile */
};

static struct pack pack_of(const struct qn_field *field, const struct qn_device_facts *facts) {
    if (field->log_pack == 0 && facts->has_ifma)
        return (struct pack){NTT_LOG_IFMA_PACK, NTT_IFMA_PACK_BYTES};
    return (struct pack){field->log_pack, (uint32_t)field->bytes << field->log_pack};
}

/* One launch, or more for a batch that is too long for its table. */
static quern_status launch_pass(const struct qn_run *run, const quern_kernel *kernel, const ntt_args *args) {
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
                             t->from[first + k].bytes / t->field->bytes};
        const uint64_t items = facts->info.is_gpu ? qn_min(GPU_ITEMS, qn_bit(args->log_tile)) : 1;
        struct qn_launch launch = qn_usual_launch(run, kernel, 0, 1, args, sizeof *args);
        launch.groups = (uint32_t)(count << group_bits);
        launch.items = (uint32_t)qn_min(items, facts->max_items);
        if (kernel != t->field->reverse)
            launch.shared_bytes = pack_of(t->field, facts).bytes << args->log_tile;
        launch.table = columns;
        launch.table_bytes = count * sizeof *columns;
        QN_TRY(qn_launch(run->runner, &launch));
    }
    return QUERN_OK;
}

static quern_status run_transform(const struct qn_run *run) {
    const struct transform *t = run->request;
    const struct qn_field *field = t->field;
    const struct qn_device_facts *facts = &run->runner->facts;
    const uint64_t tile_bytes =
        qn_min(facts->info.is_gpu ? GPU_TILE_BYTES : CPU_TILE_BYTES, facts->shared_bytes);
    ntt_args args = t->args;
    const struct pack pack = pack_of(field, facts);
    args.pack_stages = (u32)qn_min(t->log_size, pack.log_size);
    args.log_size = t->log_size - args.pack_stages;
    args.shift_split = t->low_bits - pack.log_size;
    args.log_tile = (u32)qn_min(args.log_size, qn_log2(tile_bytes / pack.bytes));
    if (args.shifted)
        QN_TRY(make_shift_powers(run, t));
    if (t->inverse && t->natural) {
        QN_TRY(launch_pass(run, field->reverse, &args));
        args.first = false;
    }
    /* The pass of the lowest bits takes a whole tile's, and the others share the rest evenly. */
    const unsigned upper_bits = args.log_size - args.log_tile,
                   upper_passes = upper_bits ? (unsigned)qn_divide_up(upper_bits, args.log_tile) : 0;
    for (unsigned done = 0; done <= upper_passes; done++) {
        const unsigned pass = t->inverse ? done : upper_passes - done;
        args.low_bit = pass ? args.log_tile + upper_bits * (pass - 1) / upper_passes : 0;
        args.stages = args.log_tile + (pass ? upper_bits * pass / upper_passes : 0) - args.low_bit;
        args.last = done == upper_passes;
        QN_TRY(launch_pass(run, t->inverse ? field->inverse : field->forward, &args));
        args.first = false;
    }
    return t->natural && !t->inverse ? launch_pass(run, field->reverse, &args) : QUERN_OK;
}

static quern_status check_sizes(const quern_ntt_domain *domain, const struct transform *t,
                                const quern_slice *to, unsigned *log_size) {
    const uint64_t bytes = to[0].bytes, each = t->field->bytes;
    QN_REQUIRE(qn_popcount(bytes) == 1 && bytes >= each,
               "an NTT takes a power of two of elements, not %" PRIu64 " bytes", bytes);
    *log_size = qn_log2(bytes / each);
    QN_REQUIRE(*log_size <= domain->log_size, "an NTT of 2^%u elements does not fit a domain of 2^%u",
               *log_size, domain->log_size);
    uint64_t size = 0;
    QN_TRY(qn_rows_of(to, t->count, each, "NTT", &size));
    for (size_t k = 0; k < t->count; k++)
        if (t->inverse || t->from[k].bytes > bytes || t->from[k].bytes % each != 0)
            QN_TRY(qn_rows_of((quern_slice[]){to[k], t->from[k]}, 2, each, "NTT", &size));
    return QUERN_OK;
}

quern_status qn_ntt(const struct qn_field *field, const quern_ntt_domain *domain, enum qn_direction direction,
                    const quern_slice *to, const quern_slice *from, size_t count, const void *shift,
                    quern_ntt_order order) {
    struct transform t = {.args = {.first = true, .shifted = shift != NULL},
                          .field = field,
                          .inverse = direction == QN_INVERSE,
                          .natural = order == QUERN_NTT_NATURAL,
                          .from = from,
                          .count = count};
    QN_REQUIRE(domain && (count == 0 || (to && from)), "the NTT got a NULL argument");
    QN_REQUIRE(domain->field == field, "an NTT over %s got a domain over %s", field->name,
               domain->field->name);
    QN_REQUIRE((unsigned)order <= QUERN_NTT_REVERSED, "the NTT's order is neither natural nor reversed");
    QN_REQUIRE(!shift ||
                   (qn_field_read(field, "shift", shift, &t.shift) == QUERN_OK && !u256_is_zero(t.shift)),
               "the NTT's shift must be above 0 and below %s", field->prime_name);
    if (count == 0)
        return QUERN_OK;
    unsigned log_size;
    QN_TRY(check_sizes(domain, &t, to, &log_size));
    t.args.scale =
        t.inverse ? qn_field_inverse(field, qn_field_of(field, qn_bit(log_size))) : qn_field_of(field, 1);
    t.log_size = log_size;
    t.low_bits = (unsigned)qn_max(log_size / 2, NTT_LOG_WORD_PACK);
    const quern_slice twiddles = {domain->twiddles, 0, qn_ntt_domain_need(field, log_size)};
    const uint64_t shift_bytes = (low_powers(&t) + high_powers(&t)) * field->bytes;
    return qn_run_work(
        qn_buffer_context(domain->twiddles),
        &(struct qn_work){.name = "NTT",
                          .test = field->test,
                          .operands = {{QN_WRITE, to, count, 0},
                                       {QN_READ, from, count, 0},
                                       {QN_READ, &twiddles, 1, 0},
                                       {shift ? QN_SCRATCH : QN_UNUSED, NULL, 0, shift ? shift_bytes : 0}},
                          .in_place = true,
                          .run = run_transform,
                          .request = &t});
}
