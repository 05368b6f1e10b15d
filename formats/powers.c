/* Checks the powers of tau, by the batched method of Bowe, Gabizon and Miers (eprint 2017/1050): for random
 * r_i, the sum of r_i P_(i+1) must be tau times the sum of r_i P_i, which one pairing check shows. The r_i
 * are short, as in Bellare, Garay and Rabin's small-exponents test, so both MSMs together cost less than a
 * full one. */
#include "formats/powers.h"

#include "algebra/bn254/host.h"
#include "formats/input.h"
#include "formats/insecure.h"
#include "quern/bn254.h"
#include "runtime/context.h"
#include "support/bits.h"
#include "support/host.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/random.h>

enum { POINTS_PER_REPORT = 1 << 20, POINTS_PER_TASK = 1 << 12 };
enum { CHUNK = 1 << 21, WEIGHT_BITS = 62, ENTROPY_WORDS = 32 /* the most that getentropy gives */ };

/* Bellman's CRS for tests, `crs_42`, is the one that people meet. */
enum { LARGEST_SMALL_TAU = 256 };

/* A search for the first bad point, which threads share. */
struct scan {
    const struct qn_powers *powers;
    uint64_t first;
    _Atomic uint64_t bad; /* the lowest so far */
};

/* Converts a point where it lies, if it needs that, and says if it is valid. No power of a tau other than 0
 * is at infinity. */
static bool decode_and_check(const struct qn_powers *powers, quern_g1 *point) {
    const quern_g1 stored = *point;
    return (powers->decode ? powers->decode(point, (const uint8_t *)&stored) : quern_g1_is_valid(stored)) &&
           memcmp(point, &(quern_g1){0}, sizeof *point) != 0;
}

static void scan_some(void *user, uint64_t first, uint64_t end, unsigned thread) {
    (void)thread;
    struct scan *scan = user;
    uint64_t i = scan->first + first;
    end += scan->first;
    while (i < end && decode_and_check(scan->powers, &scan->powers->points[i]))
        i++;
    for (uint64_t bad = scan->bad; i < end && i < bad;)
        atomic_compare_exchange_weak(&scan->bad, &bad, i);
}

/* Decodes all the points, and refuses the first that is not valid. */
static quern_status check_points(quern_context *context, const struct qn_powers *powers) {
    const uint64_t count = powers->count;
    for (struct scan scan = {powers, 0, count}; scan.first < count; scan.first += POINTS_PER_REPORT) {
        QN_TRY(qn_progress(context, "reading the powers of tau", (double)scan.first / (double)count));
        qn_parallel_for(context->threads, qn_min(count - scan.first, POINTS_PER_REPORT), POINTS_PER_TASK,
                        scan_some, &scan);
        QN_REQUIRE(scan.bad == count,
                   "power %" PRIu64 " is not a point of BN254, or is zero: the file is damaged",
                   (uint64_t)scan.bad);
    }
    return QUERN_OK;
}

/* Fills the words from the operating system's random source. */
static quern_status draw(uint64_t words[ENTROPY_WORDS]) {
    if (getentropy(words, ENTROPY_WORDS * sizeof *words) != 0)
        return qn_fail(QUERN_DEVICE, "the operating system gave no random numbers");
    return QUERN_OK;
}

/* The two sums of the check. All chunks share one list of weights r_i, and each chunk's sums get a random
 * factor of their own. */
struct combination {
    quern_context *context;
    uint64_t chunk;
    uint64_t (*drawn)[4];
    quern_buffer *weights, *points;
    quern_g1 sums[2]; /* over P_i, and over P_(i+1) */
};

/* Draws the r_i of one chunk, and puts them on the device. */
static quern_status draw_weights(struct combination *c) {
    const uint64_t bytes = c->chunk * sizeof *c->drawn;
    uint64_t words[ENTROPY_WORDS];
    QN_TRY(qn_host_allocate(c->context->threads, bytes, (void **)&c->drawn));
    memset(c->drawn, 0, bytes);
    for (uint64_t i = 0; i < c->chunk; i++) {
        if (i % ENTROPY_WORDS == 0)
            QN_TRY(draw(words));
        c->drawn[i][0] = words[i % ENTROPY_WORDS] & qn_low_bits(WEIGHT_BITS);
    }
    QN_TRY(quern_buffer_create(c->context, bytes, &c->weights));
    return quern_buffer_write(c->weights, 0, c->drawn, bytes, NULL);
}

/* Adds to both sums the terms of `steps` steps from one power to the next. */
static quern_status add_chunk(struct combination *c, const quern_g1 *powers, uint64_t steps) {
    uint64_t words[ENTROPY_WORDS];
    QN_TRY(draw(words));
    QN_TRY(quern_buffer_write(c->points, 0, powers, (steps + 1) * sizeof *powers, NULL));
    for (unsigned k = 0; k < 2; k++) {
        quern_g1 sum;
        QN_TRY(quern_msm(&sum, (quern_slice){c->points, k * sizeof *powers, steps * sizeof *powers}, 1,
                         (quern_slice){c->weights, 0, steps * sizeof *c->drawn}, QUERN_SCALARS_INTEGERS));
        c->sums[k] = quern_g1_add(c->sums[k], quern_g1_mul(sum, qn_fr_reduce(words)));
    }
    return QUERN_OK;
}

/* Computes both sums, a chunk of the powers at a time. */
static quern_status combine(struct combination *c, const quern_g1 *powers, uint64_t steps) {
    QN_TRY(draw_weights(c));
    QN_TRY(quern_buffer_create(c->context, (c->chunk + 1) * sizeof *powers, &c->points));
    for (uint64_t first = 0; first < steps; first += c->chunk) {
        QN_TRY(qn_progress(c->context, "checking the powers of tau", (double)first / (double)steps));
        QN_TRY(add_chunk(c, powers + first, qn_min(c->chunk, steps - first)));
    }
    return QUERN_OK;
}

quern_status qn_powers_check(quern_context *context, const struct qn_powers *powers) {
    const quern_g1 generator = quern_g1_generator();
    const quern_g2 tau_g2 = powers->tau_g2;
    QN_REQUIRE(quern_g2_is_valid(tau_g2), "the second G2 point is off the curve or outside the subgroup");
    QN_TRY(qn_refuse_zero_tau(tau_g2));
    QN_TRY(check_points(context, powers));
    QN_REQUIRE(memcmp(powers->points, &generator, sizeof generator) == 0, "power 0 is not BN254's generator");
    const uint64_t steps = powers->count - 1;
    struct combination c = {.context = context, .chunk = qn_divide_up(steps, qn_divide_up(steps, CHUNK))};
    const quern_status status = combine(&c, powers->points, steps);
    quern_buffer_destroy(c.points);
    quern_buffer_destroy(c.weights);
    free(c.drawn);
    QN_TRY(status);
    QN_REQUIRE(
        quern_pairing_check((const quern_g1[2]){c.sums[1], qn_g1_neg(c.sums[0])},
                            (const quern_g2[2]){quern_g2_generator(), tau_g2}, 2),
        "the points are not the powers of one tau, in order: the file is damaged, or in Lagrange form");
    return QUERN_OK;
}

quern_status qn_refuse_zero_tau(quern_g2 tau_g2) {
    QN_REQUIRE(memcmp(&tau_g2, &(quern_g2){0}, sizeof tau_g2) != 0,
               "the G2 point is at infinity, so tau is 0 and anyone could forge a proof; not even "
               "--insecure-setup allows that");
    return QUERN_OK;
}

/* Refuses a tau that was found to be this small integer. */
static quern_status refuse_integer(int tau) {
    return qn_fail(QUERN_INVALID, "%stau is %d" QN_FORGEABLE,
                   tau == 1 ? "nobody has contributed to the setup: " : "", tau);
}

/* Points that share their x are equal or opposite. */
quern_status qn_refuse_guessable_g2(quern_g2 tau_g2) {
    const quern_g2 generator = quern_g2_generator();
    if (qn_insecure_is_allowed() || memcmp(tau_g2.x, generator.x, sizeof generator.x) != 0)
        return QUERN_OK;
    return refuse_integer(memcmp(tau_g2.y, generator.y, sizeof generator.y) == 0 ? 1 : -1);
}

quern_status qn_refuse_guessable_powers(const void *powers, uint64_t count, uint64_t n) {
    if (qn_insecure_is_allowed())
        return QUERN_OK;
    const quern_g1 generator = quern_g1_generator();
    quern_g1 power, multiple = generator;
    QN_TRY(qn_lent_copy(NULL, &power, (const char *)powers + sizeof power, sizeof power));
    for (int tau = 1; tau <= LARGEST_SMALL_TAU; tau++, multiple = quern_g1_add(multiple, generator))
        if (memcmp(&power.x, &multiple.x, sizeof power.x) == 0)
            return refuse_integer(memcmp(&power.y, &multiple.y, sizeof power.y) == 0 ? tau : -tau);
    for (uint64_t i = n / 2; i < count; i += n / 2) {
        QN_TRY(qn_lent_copy(NULL, &power, (const char *)powers + i * sizeof power, sizeof power));
        QN_REQUIRE(memcmp(&power.x, &generator.x, sizeof power.x) != 0,
                   "tau is a root of unity" QN_FORGEABLE);
    }
    return QUERN_OK;
}
