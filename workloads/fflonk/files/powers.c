/* Reads powers of tau: snarkjs's ptau, whose points are used where they lie, and ZKsync's compact CRS, which
 * has a big-endian count before the G1 points and another before the G2 points. */
#include "quern/bn254/pairing.h"
#include "runtime/context.h"
#include "support/bits.h"
#include "support/host.h"
#include "workloads/fflonk/dialect.h"
#include "workloads/fflonk/files/bellman.h"
#include "workloads/fflonk/files/zkey.h"

#include <endian.h>
#include <stdatomic.h>

enum { PTAU_HEADER = 1, PTAU_G1, PTAU_G2 };
enum { POINTS_PER_REPORT = 1 << 20, POINTS_PER_THREAD = 1 << 12 };

static bool is_valid(const uint8_t *bytes) {
    quern_g1 point;
    memcpy(&point, bytes, sizeof point);
    return quern_g1_is_valid(point);
}

struct scanning {
    const uint8_t *points;
    quern_g1 *converted;
    uint64_t start;
    _Atomic uint64_t bad; /* a point that is not valid */
};

static void scan_points(void *user, uint64_t first, uint64_t end, unsigned thread) {
    (void)thread;
    struct scanning *s = user;
    for (uint64_t i = s->start + first; i < s->start + end && i < s->bad; i++) {
        const uint8_t *bytes = s->points + i * sizeof(quern_g1);
        if (!(s->converted ? qn_bellman_read_g1(&s->converted[i], bytes) : is_valid(bytes)))
            s->bad = i;
    }
}

/* Checks the points. If there is an array `converted`, they are bellman's, and go there. */
static quern_status scan(const quern_context *context, const uint8_t *points, uint64_t count,
                         quern_g1 *converted) {
    for (uint64_t first = 0; first < count; first += POINTS_PER_REPORT) {
        QN_TRY(qn_progress(context, "reading the powers of tau", (double)first / (double)count));
        const uint64_t end = qn_min(count, first + POINTS_PER_REPORT);
        struct scanning scanning = {points, converted, first, count};
        qn_parallel_for(context->threads, end - first, POINTS_PER_THREAD, scan_points, &scanning);
        const uint64_t bad = scanning.bad;
        QN_REQUIRE(bad == count, "power %" PRIu64 " is not a point of BN254: the file is damaged", bad);
    }
    return QUERN_OK;
}

static quern_status adopt(quern_fflonk_circuit *circuit, const void *powers, quern_g2 tau_g2) {
    const quern_g1 generator = quern_g1_generator();
    quern_g1 first[2];
    memcpy(first, powers, sizeof first);
    QN_REQUIRE(memcmp(first, &generator, sizeof generator) == 0, "power 0 is not BN254's generator");
    QN_REQUIRE(quern_pairing_check((const quern_g1[2]){first[1], qn_g1_neg(generator)},
                                   (const quern_g2[2]){quern_g2_generator(), tau_g2}, 2),
               "the G1 and G2 points are not powers of one tau: the file is damaged, or in Lagrange form");
    QN_REQUIRE(!circuit->c0 || memcmp(&circuit->tau_g2, &tau_g2, sizeof tau_g2) == 0,
               "these are not the powers of tau that the setup was made with");
    circuit->powers = powers;
    circuit->power_count = qn_powers_needed(circuit);
    circuit->tau_g2 = tau_g2;
    return QUERN_OK;
}

static quern_status read_ptau(const quern_context *context, const char *path, quern_fflonk_circuit *circuit,
                              quern_fflonk_file **file) {
    QN_TRY(qn_iden3_map(path, QN_PTAU, file));
    struct qn_cursor header = (*file)->sections[PTAU_HEADER], g1 = (*file)->sections[PTAU_G1],
                     g2 = (*file)->sections[PTAU_G2];
    QN_TRY(qn_take_field(&header, qn_fq_modulus));
    const uint64_t needed = qn_powers_needed(circuit), count = g1.left / sizeof(quern_g1);
    /* A ptau of power p has 2^(p + 1) - 1 points. */
    QN_REQUIRE(count >= needed,
               "the ptau is too small: the circuit's %u rows need one of power %u (%" PRIu64
               " points), and it has %" PRIu64 " points",
               circuit->rows, qn_log2(needed), needed, count);
    quern_g2 points[2];
    qn_take(&g2, points, sizeof points);
    QN_REQUIRE(!g2.overrun, "the file lacks the G2 points of section %d", PTAU_G2);
    QN_REQUIRE(quern_g2_is_valid(points[1]), "the second G2 point is off the curve or outside the subgroup");
    QN_TRY(scan(context, g1.at, needed, NULL));
    return adopt(circuit, g1.at, points[1]);
}

static quern_status read_crs(const quern_context *context, const char *path, quern_fflonk_circuit *circuit,
                             quern_fflonk_file **file) {
    QN_TRY(qn_file_map(path, file));
    struct qn_cursor cursor = (*file)->whole;
    QN_TRY(qn_refuse_iden3(cursor, "a compact CRS"));
    const uint64_t needed = qn_powers_needed(circuit), count = be64toh(qn_take_u64(&cursor));
    const uint8_t *points = qn_skip(&cursor, count, sizeof(quern_g1));
    const uint64_t g2_count = be64toh(qn_take_u64(&cursor));
    QN_REQUIRE(!cursor.overrun, "this is not a compact CRS, or it is cut short: it counts %" PRIu64 " points",
               count);
    QN_REQUIRE(g2_count == 2, "this is not a compact CRS: two G2 points do not follow its G1 points");
    quern_g2 tau_g2;
    QN_TRY(qn_bellman_take_g2s(&cursor, &tau_g2));
    QN_REQUIRE(count >= needed,
               "the CRS is too short: a domain of 2^%u rows needs %" PRIu64 " points, and it has %" PRIu64,
               circuit->log_size, needed, count);
    QN_TRY(qn_host_allocate(context->threads, needed * sizeof(quern_g1), &(*file)->converted));
    QN_TRY(scan(context, points, needed, (*file)->converted));
    qn_file_unmap(*file);
    return adopt(circuit, (*file)->converted, tau_g2);
}

static quern_status check_size(const quern_fflonk_circuit *circuit, quern_fflonk_file **file) {
    const struct qn_dialect *dialect;
    *file = NULL;
    return qn_dialect_of(circuit->dialect, circuit->log_size, &dialect);
}

quern_status quern_fflonk_ptau_open(quern_context *context, const char *path, quern_fflonk_circuit *circuit,
                                    quern_fflonk_file **file) {
    QN_TRY(check_size(circuit, file));
    return qn_file_opened(read_ptau(context, path, circuit, file), path, file);
}

quern_status quern_fflonk_crs_open(quern_context *context, const char *path, quern_fflonk_circuit *circuit,
                                   quern_fflonk_file **file) {
    QN_TRY(check_size(circuit, file));
    return qn_file_opened(read_crs(context, path, circuit, file), path, file);
}
