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

/* Finds a CRS's layout, and reads its count of G1 points. The layouts are told apart by where the generator,
 * power 0, lies. */
static quern_status read_crs_count(struct qn_input *input, struct qn_powers *powers, uint64_t *count) {
    const quern_g1 generator = quern_g1_generator();
    quern_g1 first;
    const bool is_bellmans = qn_bellman_read_g1(&first, input->head + sizeof(uint64_t)) &&
                             memcmp(&first, &generator, sizeof first) == 0;
    if (!is_bellmans && memcmp(input->head + sizeof(uint32_t), &generator, sizeof generator) != 0)
        return qn_refuse_kind(input, "a compact CRS");
    powers->decode = is_bellmans ? qn_bellman_read_g1 : NULL;
    return qn_bellman_read_count(input, is_bellmans ? sizeof(uint64_t) : sizeof(uint32_t), count);
}

/* Loads the first powers->count points of a CRS, and tau in G2. They are not checked yet. */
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
    if (powers->decode) {
        QN_TRY(qn_bellman_read_count(input, sizeof count, &count));
        QN_REQUIRE(count == 2 || input->overrun,
                   "two G2 points do not follow the G1 points: the CRS is damaged");
    }
    return qn_bellman_read_g2s(input, powers->decode != NULL, &powers->tau_g2);
}

enum format { PTAU, CRS };

/* Reads as many powers as the circuit's size needs, and gives them to it. */
static quern_status read_powers(enum format format, quern_context *context, struct qn_source source,
                                quern_fflonk_circuit *circuit, quern_fflonk_file *file) {
    QN_TRY(qn_dialect_check(circuit->dialect, circuit->log_size));
    struct qn_powers powers = {.count = qn_powers_needed(circuit)};
    QN_TRY(format == PTAU
               ? qn_ptau_load(&file->input, context->threads, source.input.path, circuit->rows, &powers)
               : read_crs(context, source, circuit, file, &powers));
    QN_REQUIRE(!circuit->c0 || memcmp(&circuit->tau_g2, &powers.tau_g2, sizeof powers.tau_g2) == 0,
               "these are not the powers of tau that the setup was made with");
    QN_TRY(qn_powers_check(context, &powers));
    QN_TRY(qn_refuse_guessable_powers(powers.points, powers.count, qn_bit(circuit->log_size)));
    circuit->powers = powers.points;
    circuit->power_count = powers.count;
    circuit->tau_g2 = powers.tau_g2;
    return QUERN_OK;
}

static quern_status open_powers(enum format format, quern_context *context, struct qn_source source,
                                quern_fflonk_circuit *circuit, quern_fflonk_file **file) {
    QN_TRY(qn_file_new(source, context && circuit, file));
    return qn_file_opened(read_powers(format, context, source, circuit, *file), source, file);
}

quern_status quern_fflonk_ptau_open(quern_context *context, const char *path, quern_fflonk_circuit *circuit,
                                    quern_fflonk_file **file) {
    QN_OBSERVE(context);
    return open_powers(PTAU, context, (struct qn_source){.input.path = path}, circuit, file);
}

quern_status quern_fflonk_crs_open(quern_context *context, const char *path, quern_fflonk_circuit *circuit,
                                   quern_fflonk_file **file) {
    QN_OBSERVE(context);
    return open_powers(CRS, context, (struct qn_source){.input.path = path}, circuit, file);
}

quern_status quern_fflonk_crs_read(quern_context *context, const quern_reader *reader,
                                   quern_fflonk_circuit *circuit, quern_fflonk_file **file) {
    QN_OBSERVE(context);
    return open_powers(CRS, context, (struct qn_source){.reader = reader}, circuit, file);
}
