/* Reads powers of tau from snarkjs's ptau, or from a CRS of ZKsync's. Both layouts of that have a big-endian
 * count, the G1 points, and two G2 points:
 *   bellman's     a count of 64 bits, and another before the G2 points; points as in bellman.h
 *   production's  a count of 32 bits; points as quern_g1 and quern_g2 hold them */
#include "quern/bn254/pairing.h"
#include "runtime/context.h"
#include "support/bits.h"
#include "workloads/fflonk/dialect.h"
#include "workloads/fflonk/files/bellman.h"
#include "workloads/fflonk/files/tau.h"
#include "workloads/fflonk/files/zkey.h"

#include <stdatomic.h>

enum { PTAU_HEADER = 1, PTAU_G1, PTAU_G2 };
enum { POINTS_PER_REPORT = 1 << 20, POINTS_PER_TASK = 1 << 12 };

/* The powers that the circuit needs, as a file has them. */
struct powers {
    quern_g1 *points;
    uint64_t count;
    bool are_bellmans;
    quern_g2 tau_g2;
};

struct scan {
    const struct powers *powers;
    uint64_t first;
    _Atomic uint64_t bad; /* the lowest so far */
};

/* Converts a point where it lies, if it needs that. No power of a tau other than 0 is at infinity. */
static bool settle(quern_g1 *point, bool is_bellmans) {
    const quern_g1 stored = *point;
    return (is_bellmans ? qn_bellman_read_g1(point, (const uint8_t *)&stored) : quern_g1_is_valid(stored)) &&
           memcmp(point, &(quern_g1){0}, sizeof *point) != 0;
}

static void scan_some(void *user, uint64_t first, uint64_t end, unsigned thread) {
    (void)thread;
    struct scan *scan = user;
    uint64_t i = scan->first + first;
    end += scan->first;
    while (i < end && settle(&scan->powers->points[i], scan->powers->are_bellmans))
        i++;
    for (uint64_t bad = scan->bad; i < end && i < bad;)
        atomic_compare_exchange_weak(&scan->bad, &bad, i);
}

static quern_status check_points(quern_context *context, const struct powers *powers) {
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

static quern_status adopt(quern_context *context, const struct powers *powers,
                          quern_fflonk_circuit *circuit) {
    const quern_g1 generator = quern_g1_generator();
    QN_REQUIRE(quern_g2_is_valid(powers->tau_g2),
               "the second G2 point is off the curve or outside the subgroup");
    QN_TRY(qn_refuse_zero_tau(powers->tau_g2));
    QN_REQUIRE(!circuit->c0 || memcmp(&circuit->tau_g2, &powers->tau_g2, sizeof powers->tau_g2) == 0,
               "these are not the powers of tau that the setup was made with");
    QN_TRY(check_points(context, powers));
    QN_REQUIRE(memcmp(powers->points, &generator, sizeof generator) == 0, "power 0 is not BN254's generator");
    QN_TRY(qn_powers_check(context, powers->points, powers->count, powers->tau_g2));
    QN_TRY(qn_refuse_guessable_powers(powers->points, powers->count, qn_bit(circuit->log_size)));
    circuit->powers = powers->points;
    circuit->power_count = powers->count;
    circuit->tau_g2 = powers->tau_g2;
    return QUERN_OK;
}

static quern_status read_ptau(quern_context *context, struct qn_source source,
                              const quern_fflonk_circuit *circuit, quern_fflonk_file *file,
                              struct powers *powers) {
    struct qn_iden3 ptau;
    struct qn_cursor header, g1, g2;
    QN_TRY(qn_input_open(&file->input, source.path, QN_REGULAR_FILE));
    QN_TRY(qn_iden3_scan(&ptau, &file->input, QN_PTAU));
    QN_TRY(qn_section_load(&ptau, NULL, PTAU_HEADER, QN_HEADER_BYTES, &header));
    QN_TRY(qn_take_field(&header, qn_fq_modulus));
    const uint64_t count = ptau.sections[PTAU_G1].bytes / sizeof(quern_g1);
    /* A ptau of power p has 2^(p + 1) - 1 points. */
    QN_REQUIRE(count >= powers->count,
               "the ptau is too small: the circuit's %u rows need one of power %u (%" PRIu64
               " points), and it has %" PRIu64 " points",
               circuit->rows, qn_log2(powers->count), powers->count, count);
    QN_TRY(qn_section_load(&ptau, NULL, PTAU_G2, 2 * sizeof(quern_g2), &g2));
    qn_skip(&g2, 1, sizeof(quern_g2));
    qn_take(&g2, &powers->tau_g2, sizeof powers->tau_g2);
    QN_REQUIRE(!g2.overrun, "the file lacks the G2 points of section %d", PTAU_G2);
    QN_TRY(qn_section_load(&ptau, context->threads, PTAU_G1, powers->count * sizeof(quern_g1), &g1));
    powers->points = (void *)g1.at;
    return QUERN_OK;
}

/* The layouts are told apart by where the generator, power 0, lies. */
static quern_status read_crs_count(struct qn_input *input, bool *is_bellmans, uint64_t *count) {
    const quern_g1 generator = quern_g1_generator();
    quern_g1 first;
    *is_bellmans = qn_bellman_read_g1(&first, input->head + sizeof(uint64_t)) &&
                   memcmp(&first, &generator, sizeof first) == 0;
    if (!*is_bellmans && memcmp(input->head + sizeof(uint32_t), &generator, sizeof generator) != 0) {
        QN_TRY(qn_refuse_known_kind(input, "a compact CRS"));
        return qn_fail(QUERN_INVALID, "this is not a compact CRS%s",
                       input->head_bytes < QN_HEAD_BYTES ? ", or it is cut short" : "");
    }
    return qn_bellman_read_count(input, *is_bellmans ? sizeof(uint64_t) : sizeof(uint32_t), count);
}

static quern_status read_crs_g2s(struct qn_input *input, struct powers *powers) {
    if (powers->are_bellmans) {
        uint64_t count;
        QN_TRY(qn_bellman_read_count(input, sizeof count, &count));
        QN_REQUIRE(count == 2 || input->overrun,
                   "two G2 points do not follow the G1 points: the CRS is damaged");
        return qn_bellman_read_g2s(input, &powers->tau_g2);
    }
    const quern_g2 generator = quern_g2_generator();
    quern_g2 points[2];
    QN_TRY(qn_input_read(input, points, sizeof points));
    QN_REQUIRE(!input->overrun, "the file is cut short: it ends in its G2 points");
    QN_REQUIRE(memcmp(points, &generator, sizeof generator) == 0,
               "the first G2 point is not BN254's generator");
    powers->tau_g2 = points[1];
    return QUERN_OK;
}

static quern_status read_crs(quern_context *context, struct qn_source source,
                             const quern_fflonk_circuit *circuit, quern_fflonk_file *file,
                             struct powers *powers) {
    struct qn_input *input = &file->input;
    uint64_t count = 0;
    QN_TRY(qn_file_open(file, source));
    QN_TRY(read_crs_count(input, &powers->are_bellmans, &count));
    QN_REQUIRE(count >= powers->count,
               "the CRS is too short: a domain of 2^%u rows needs %" PRIu64 " points, and it has %" PRIu64,
               circuit->log_size, powers->count, count);
    QN_TRY(
        qn_input_load(input, context->threads, powers->count * sizeof(quern_g1), (void **)&powers->points));
    QN_TRY(qn_input_skip(input,
                         qn_min(count - powers->count, UINT64_MAX / sizeof(quern_g1)) * sizeof(quern_g1)));
    QN_REQUIRE(!input->overrun, "the file is cut short: it ends in its %" PRIu64 " G1 points", count);
    return read_crs_g2s(input, powers);
}

typedef quern_status powers_reader(quern_context *context, struct qn_source source,
                                   const quern_fflonk_circuit *circuit, quern_fflonk_file *file,
                                   struct powers *powers);

static quern_status open_powers(powers_reader *read, quern_context *context, struct qn_source source,
                                quern_fflonk_circuit *circuit, quern_fflonk_file **file) {
    const struct qn_dialect *dialect;
    struct powers powers = {0};
    QN_TRY(qn_file_new(source, context && circuit, file));
    quern_status status = qn_dialect_of(circuit->dialect, circuit->log_size, &dialect);
    if (status == QUERN_OK) {
        powers.count = qn_powers_needed(circuit);
        status = read(context, source, circuit, *file, &powers);
    }
    if (status == QUERN_OK)
        status = adopt(context, &powers, circuit);
    return qn_file_opened(status, source, file);
}

quern_status quern_fflonk_ptau_open(quern_context *context, const char *path, quern_fflonk_circuit *circuit,
                                    quern_fflonk_file **file) {
    return open_powers(read_ptau, context, (struct qn_source){.path = path}, circuit, file);
}

quern_status quern_fflonk_crs_open(quern_context *context, const char *path, quern_fflonk_circuit *circuit,
                                   quern_fflonk_file **file) {
    return open_powers(read_crs, context, (struct qn_source){.path = path}, circuit, file);
}

quern_status quern_fflonk_crs_read(quern_context *context, const quern_reader *reader,
                                   quern_fflonk_circuit *circuit, quern_fflonk_file **file) {
    return open_powers(read_crs, context, (struct qn_source){.reader = reader}, circuit, file);
}
