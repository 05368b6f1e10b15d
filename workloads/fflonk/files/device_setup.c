/* fflonk-cuda's setup file: five selectors' coefficients, three columns of variables, C0, and two G2 points.
 * Counts are big-endian, of 32 bits before a selector and 64 elsewhere. The arrays are as in memory. */
#include "support/bits.h"
#include "support/host.h"
#include "workloads/fflonk/files/bellman.h"
#include "workloads/fflonk/verifier.h"

#include <endian.h>
#include <stdlib.h>

enum { SELECTORS = 5, WIRES = 3 };

static const char kind[] = "fflonk-cuda's setup file";

static quern_status read_arrays(struct qn_cursor *cursor, quern_fflonk_circuit *circuit) {
    uint64_t n = 0, rows = 0;
    QN_TRY(qn_refuse_iden3(*cursor, kind));
    QN_REQUIRE(be64toh(qn_take_u64(cursor)) == SELECTORS, "this is not %s", kind);
    for (unsigned k = 0; k < SELECTORS; k++) {
        const uint64_t count = be32toh(qn_take_u32(cursor));
        circuit->selectors[k] = qn_skip(cursor, count, sizeof(quern_fr));
        QN_REQUIRE(!cursor->overrun, "the file is cut short: it ends in selector %u", k);
        QN_REQUIRE(qn_popcount(count) == 1 && (k == 0 || count == n),
                   "the selectors' lengths are not one power of two");
        n = count;
    }
    const uint64_t columns = be64toh(qn_take_u64(cursor));
    for (unsigned k = 0; k < WIRES; k++) {
        const uint64_t count = be64toh(qn_take_u64(cursor));
        circuit->wires[k] = qn_skip(cursor, count, sizeof(uint32_t));
        QN_REQUIRE(!cursor->overrun, "the file is cut short: it ends in column %u", k);
        QN_REQUIRE(columns == WIRES && count < n && (k == 0 || count == rows),
                   "the variables are not three columns of one length below %" PRIu64, n);
        rows = count;
    }
    circuit->log_size = qn_log2(n);
    circuit->rows = (uint32_t)rows;
    return QUERN_OK;
}

static uint32_t variable_at(const quern_fflonk_circuit *circuit, unsigned wire, uint32_t row) {
    uint32_t variable;
    memcpy(&variable, (const uint8_t *)circuit->wires[wire] + row * sizeof variable, sizeof variable);
    return variable;
}

static quern_status count_variables(quern_fflonk_circuit *circuit) {
    for (uint32_t row = 0; row < circuit->publics; row++)
        QN_REQUIRE(row < circuit->rows && variable_at(circuit, 0, row) == row + 1 &&
                       !variable_at(circuit, 1, row) && !variable_at(circuit, 2, row),
                   "the setup has fewer than %u public inputs", circuit->publics);
    uint64_t last = circuit->publics;
    for (unsigned k = 0; k < WIRES; k++)
        for (uint32_t row = 0; row < circuit->rows; row++)
            last = qn_max(last, variable_at(circuit, k, row));
    circuit->privates = (uint32_t)(last - circuit->publics);
    return QUERN_OK;
}

static quern_status read_setup(const char *path, uint32_t publics, quern_fflonk_circuit *circuit,
                               quern_fflonk_file **file) {
    QN_TRY(qn_file_map(path, file));
    struct qn_cursor cursor = (*file)->whole;
    *circuit = (quern_fflonk_circuit){.dialect = QUERN_FFLONK_ZKSYNC,
                                      .publics = publics,
                                      .selectors_are_coefficients = true,
                                      .c0 = &(*file)->c0};
    QN_TRY(read_arrays(&cursor, circuit));
    const uint8_t *c0 = qn_skip(&cursor, 1, sizeof(quern_g1));
    QN_REQUIRE(c0, "the file is cut short: it ends in the commitment C0");
    QN_REQUIRE(qn_bellman_read_g1(&(*file)->c0, c0), "the commitment C0 is not on the curve");
    QN_TRY(qn_bellman_take_g2s(&cursor, &circuit->tau_g2));
    QN_TRY(qn_vkey_check(
        &(quern_fflonk_vkey){circuit->dialect, circuit->log_size, publics, *circuit->c0, circuit->tau_g2}));
    return count_variables(circuit);
}

quern_status quern_fflonk_device_setup_open(const char *path, uint32_t publics, quern_fflonk_circuit *circuit,
                                            quern_fflonk_file **file) {
    return qn_file_opened(read_setup(path, publics, circuit, file), path, file);
}

static void put_count(struct qn_output *output, uint64_t count, size_t bytes) {
    count = htobe64(count);
    qn_output_write(output, (const char *)&count + sizeof count - bytes, bytes);
}

static quern_status write_setup(struct qn_output *output, quern_fflonk_key *key, const void *const wires[3],
                                uint32_t rows, quern_fr *selector) {
    const quern_fflonk_vkey *vkey = quern_fflonk_key_vkey(key);
    const uint64_t n = qn_bit(vkey->log_size);
    put_count(output, SELECTORS, sizeof(uint64_t));
    for (unsigned k = 0; k < SELECTORS; k++) {
        QN_TRY(quern_fflonk_key_polynomial(key, k, selector));
        put_count(output, n, sizeof(uint32_t));
        QN_TRY(qn_output_write(output, selector, n * sizeof *selector));
    }
    put_count(output, WIRES, sizeof(uint64_t));
    for (unsigned k = 0; k < WIRES; k++) {
        put_count(output, rows, sizeof(uint64_t));
        qn_output_write(output, wires[k], rows * sizeof(uint32_t));
    }
    qn_bellman_put_g1(output, vkey->c0);
    qn_bellman_put_g2s(output, vkey->tau_g2);
    return qn_output_commit(output, 1);
}

quern_status quern_fflonk_device_setup_save(const char *path, quern_fflonk_key *key,
                                            const void *const wires[3], uint32_t rows) {
    const quern_fflonk_vkey *vkey = quern_fflonk_key_vkey(key);
    QN_REQUIRE(vkey->dialect == QUERN_FFLONK_ZKSYNC, "only a key of the ZKsync dialect makes %s", kind);
    QN_REQUIRE(rows < qn_bit(vkey->log_size), "%u rows do not fit the key's domain", rows);
    void *selector;
    QN_TRY(qn_host_allocate(NULL, sizeof(quern_fr) << vkey->log_size, &selector));
    struct qn_output output;
    quern_status status = qn_file_create(&output, path, QN_OTHER_KIND);
    if (status == QUERN_OK)
        status = write_setup(&output, key, wires, rows, selector);
    qn_output_discard(&output);
    free(selector);
    return status;
}
