/* Reads powers of tau from snarkjs's ptau, or from a CRS of ZKsync's. Both layouts of that have a big-endian
 * count, the G1 points, and two G2 points:
 *   bellman's     a count of 64 bits, and another before the G2 points; points as in bellman.h
 *   production's  a count of 32 bits; points as quern_g1 and quern_g2 hold them */
#include "formats/ptau.h"
#include "quern/bn254/pairing.h"
#include "runtime/context.h"
#include "support/bits.h"
#include "workloads/fflonk/dialect.h"
#include "workloads/fflonk/files/bellman.h"
#include "workloads/fflonk/files/zkey.h"

static quern_status adopt(quern_context *context, const struct qn_powers *powers,
                          quern_fflonk_circuit *circuit) {
    QN_REQUIRE(!circuit->c0 || memcmp(&circuit->tau_g2, &powers->tau_g2, sizeof powers->tau_g2) == 0,
               "these are not the powers of tau that the setup was made with");
    QN_TRY(qn_powers_check(context, powers));
    QN_TRY(qn_refuse_guessable_powers(powers->points, powers->count, qn_bit(circuit->log_size)));
    circuit->powers = powers->points;
    circuit->power_count = powers->count;
    circuit->tau_g2 = powers->tau_g2;
    return QUERN_OK;
}

static quern_status read_ptau(quern_context *context, struct qn_source source,
                              const quern_fflonk_circuit *circuit, quern_fflonk_file *file,
                              struct qn_powers *powers) {
    return qn_ptau_load(&file->input, context->threads, source.path, circuit->rows, powers);
}

/* The layouts are told apart by where the generator, power 0, lies. */
static quern_status read_crs_count(struct qn_input *input, struct qn_powers *powers, uint64_t *count) {
    const quern_g1 generator = quern_g1_generator();
    quern_g1 first;
    const bool is_bellmans = qn_bellman_read_g1(&first, input->head + sizeof(uint64_t)) &&
                             memcmp(&first, &generator, sizeof first) == 0;
    if (!is_bellmans && memcmp(input->head + sizeof(uint32_t), &generator, sizeof generator) != 0) {
        QN_TRY(qn_refuse_known_kind(input, "a compact CRS"));
        return qn_fail(QUERN_INVALID, "this is not a compact CRS%s",
                       input->head_bytes < QN_HEAD_BYTES ? ", or it is cut short" : "");
    }
    powers->decode = is_bellmans ? qn_bellman_read_g1 : NULL;
    return qn_bellman_read_count(input, is_bellmans ? sizeof(uint64_t) : sizeof(uint32_t), count);
}

static quern_status read_crs_g2s(struct qn_input *input, struct qn_powers *powers) {
    if (powers->decode) {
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
                             struct qn_powers *powers) {
    struct qn_input *input = &file->input;
    uint64_t count = 0;
    QN_TRY(qn_file_open(file, source));
    QN_TRY(read_crs_count(input, powers, &count));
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
                                   struct qn_powers *powers);

static quern_status open_powers(powers_reader *read, quern_context *context, struct qn_source source,
                                quern_fflonk_circuit *circuit, quern_fflonk_file **file) {
    const struct qn_dialect *dialect;
    struct qn_powers powers = {0};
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
